find_package(GTest CONFIG REQUIRED)

# Makes the *.cpp of tests/unit/<name> one GoogleTest program, linked with the given targets.
function(lazaret_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/unit/${name}/*.cpp")
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE GTest::gmock GTest::gtest_main fmt::fmt ${ARGN})
  target_compile_options(${name}_test PRIVATE -O0)
  lazaret_warnings(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

find_package(nlohmann_json CONFIG REQUIRED)
lazaret_unit_tests(json lazaret_format nlohmann_json::nlohmann_json)

lazaret_unit_tests(properties lazaret_kafka_properties)
if(LAZARET_PROGRAM)
  lazaret_unit_tests(app lazaret_cli lazaret_server_access)
  lazaret_unit_tests(handlers lazaret_handlers)
  lazaret_unit_tests(server lazaret_server)
  lazaret_unit_tests(watch lazaret_watch)
  lazaret_find(PkgConfig::lz4 PkgConfig::zstd)
  lazaret_unit_tests(rocketmq lazaret_rocketmq_net PkgConfig::lz4 PkgConfig::zstd)
  add_test(NAME console COMMAND "${LAZARET_NPM}" --prefix "${PROJECT_SOURCE_DIR}/web" test)
endif()

add_subdirectory(support/chaos)
add_subdirectory(support/puppet)
lazaret_unit_tests(simulation lazaret::testing)
# Unoptimised copies of templates would replace those of the libraries at link time, and slow every seed.
target_compile_options(simulation_test PRIVATE -O1)
lazaret_unit_tests(stored lazaret_kafka_log)
lazaret_unit_tests(writer lazaret_kafka_member lazaret_kafka_client lazaret_runtime)

# Writes the first C++ example of a page to a file in the build tree.
function(lazaret_doc_source file page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${page}")
  file(READ "${PROJECT_SOURCE_DIR}/${page}" text)
  string(REGEX MATCH "```cpp\n([^`]*)```" found "${text}")
  file(CONFIGURE OUTPUT "${file}" CONTENT "@CMAKE_MATCH_1@" @ONLY)
endfunction()

# Makes that example a program.
function(lazaret_doc_example name page)
  lazaret_doc_source(${name}.cpp ${page})
  add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
  lazaret_warnings(${name})
endfunction()

lazaret_doc_example(readme_example README.md lazaret::lazaret)
lazaret_doc_example(rocketmq_example docs/rocketmq.md lazaret::rocketmq)
lazaret_doc_example(simulation_example docs/simulation.md lazaret::testing)
add_test(NAME simulation_example COMMAND simulation_example)

find_package(Boost CONFIG REQUIRED COMPONENTS stacktrace_basic stacktrace_from_exception)
lazaret_doc_source(stack_example.inc docs/library.md)
lazaret_unit_tests(stack lazaret::testing Boost::stacktrace_from_exception Boost::stacktrace_basic ${CMAKE_DL_LIBS})
target_include_directories(stack_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_target_properties(stack_test PROPERTIES ENABLE_EXPORTS ON)

lazaret_unit_tests(formats lazaret_format)

# It needs a database, so tests/e2e/cases runs it, once for each kind.
add_executable(inbox_suite inbox/inbox_suite.cpp)
target_link_libraries(inbox_suite PRIVATE lazaret_inbox lazaret_sql PkgConfig::sqlite PkgConfig::libpq GTest::gmock
                                          GTest::gtest_main)
target_compile_options(inbox_suite PRIVATE -O0)
lazaret_warnings(inbox_suite)
lazaret_unit_tests(client lazaret_kafka_client)

# It needs a broker, so tests/e2e/rocketmq runs it, once for each kind.
add_executable(cluster_suite cluster/cluster_suite.cpp)
target_link_libraries(cluster_suite PRIVATE lazaret_kafka_client lazaret_rocketmq_cluster lazaret_runtime fmt::fmt GTest::gmock
                                            GTest::gtest_main)
target_compile_options(cluster_suite PRIVATE -O0)
lazaret_warnings(cluster_suite)
