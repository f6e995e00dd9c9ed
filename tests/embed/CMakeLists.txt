# A user's project with Lazaret inside it. ./dev embed builds it with the system's compiler.
cmake_minimum_required(VERSION 3.25)
project(service LANGUAGES CXX)

set(LAZARET_WERROR ON CACHE BOOL "")
add_subdirectory(../.. lazaret)

add_executable(service service.cpp)
target_link_libraries(service PRIVATE lazaret::lazaret)
