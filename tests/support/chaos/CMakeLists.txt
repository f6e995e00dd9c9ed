add_executable(referee referee.cpp)
target_link_libraries(referee PRIVATE lazaret::testing)
set_target_properties(referee PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
lazaret_warnings(referee)
