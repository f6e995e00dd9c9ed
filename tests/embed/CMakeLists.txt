# A user's project. With LAZARET_GIT it fetches Lazaret from that repository; otherwise it finds an installed one.
cmake_minimum_required(VERSION 4.4)
project(service LANGUAGES CXX)

if(LAZARET_GIT)
  include(FetchContent)
  FetchContent_Declare(lazaret GIT_REPOSITORY "${LAZARET_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(lazaret)
else()
  find_package(lazaret 0.2 REQUIRED COMPONENTS ${PARTS})
endif()

add_executable(service service.cpp)
target_link_libraries(service PRIVATE lazaret::lazaret)

if(PARTS)
  list(TRANSFORM PARTS PREPEND lazaret::)
  add_executable(parts parts.cpp)
  target_link_libraries(parts PRIVATE ${PARTS})
endif()
