pkg_check_modules(puppet_sqlite REQUIRED IMPORTED_TARGET sqlite3)

add_executable(puppet flags.cpp forms.cpp main.cpp script.cpp)
target_link_libraries(puppet PRIVATE lazaret::rocketmq fmt::fmt PkgConfig::puppet_sqlite)
set_target_properties(puppet PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
lazaret_warnings(puppet)
