cmake_minimum_required(VERSION 3.25)
project(lazaret VERSION 0.1.0 LANGUAGES CXX)

option(LAZARET_PROGRAM "Build the lazaret program" ${PROJECT_IS_TOP_LEVEL})
option(LAZARET_INBOX "Build lazaret::inbox, which needs SQLite and libpq" ${PROJECT_IS_TOP_LEVEL})
option(LAZARET_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LAZARET_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include(cmake/module.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.84 CONFIG REQUIRED)
find_package(fmt 10 CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.13.2)

add_library(lazaret_api INTERFACE)
target_include_directories(lazaret_api INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(lazaret_api INTERFACE cxx_std_23)
target_link_libraries(lazaret_api INTERFACE Boost::headers Threads::Threads)

# The library.
add_subdirectory(src/core)
add_subdirectory(src/format)
add_subdirectory(src/broker)
add_subdirectory(src/kafka/properties)
add_subdirectory(src/runtime)
add_subdirectory(src/kafka/log)
add_subdirectory(src/kafka/client)
add_subdirectory(src/kafka/member)
add_subdirectory(src/consumer)
add_subdirectory(src/testing)

if(LAZARET_INBOX OR LAZARET_PROGRAM)
  add_subdirectory(src/sql)
  add_subdirectory(src/inbox)
endif()

if(LAZARET_PROGRAM)
  # The program's modules.
  add_subdirectory(src/handlers)
  add_subdirectory(src/cases)
  add_subdirectory(src/app)
  add_subdirectory(src/cli)
endif()

if(LAZARET_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples/libraryd)
endif()
