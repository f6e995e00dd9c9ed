# A project of its own, to copy. docs/quick-start.md builds and runs it.
cmake_minimum_required(VERSION 4.4)
project(first LANGUAGES CXX)

find_package(lazaret 0.2 REQUIRED)

add_executable(first first.cpp)
target_link_libraries(first PRIVATE lazaret::lazaret)
