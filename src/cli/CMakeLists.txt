find_package(CLI11 CONFIG REQUIRED)

lazaret_module(
  PUBLIC lazaret_app
  PRIVATE CLI11::CLI11 lazaret_server_site)
target_compile_options(lazaret_cli PRIVATE -O1)
set_source_files_properties(flags.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(lazaret_cli PRIVATE LAZARET_VERSION="${PROJECT_VERSION}")

option(LAZARET_JEMALLOC "Link the program with jemalloc; the sanitizers need their own allocator" ON)
add_executable(lazaret_program main/main.cpp)
set_target_properties(lazaret_program PROPERTIES OUTPUT_NAME lazaret RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(lazaret_program PRIVATE lazaret_cli)
lazaret_warnings(lazaret_program)
# The linker keeps the first copy of each template that it meets, so the modules that handle records come before those
# that are compiled without optimisation. Otherwise all of the program gets their std::string.
foreach(module format handlers cases sql app kafka_log kafka_client runtime rocketmq_wire rocketmq_source)
  target_sources(lazaret_program PRIVATE $<TARGET_OBJECTS:lazaret_${module}>)
endforeach()
if(LAZARET_JEMALLOC AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_compile_definitions(lazaret_program PRIVATE LAZARET_JEMALLOC)
  target_link_libraries(lazaret_program PRIVATE -Wl,--push-state,--no-as-needed PkgConfig::jemalloc -Wl,--pop-state)
endif()
