# Applies the project's warnings to one of its own targets.
function(lazaret_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                                           -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${LAZARET_WERROR})
endfunction()

# Makes the current directory under src/ a target: src/kafka/log becomes lazaret_kafka_log.
#
# Its headers are reached through a link of their own in the build tree, not through src/, so including a module that
# is not listed under PUBLIC or PRIVATE fails the build.
function(lazaret_module)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "PUBLIC;PRIVATE")
  lazaret_find(${arg_PUBLIC} ${arg_PRIVATE})
  file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(REPLACE "/" "_" name "lazaret_${path}")

  set(root "${PROJECT_BINARY_DIR}/modules/${name}")
  get_filename_component(parent "${root}/${path}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${path}" SYMBOLIC)

  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  if(sources)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${root}>")
    target_link_libraries(${name} PUBLIC lazaret_api ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
    lazaret_warnings(${name})
    # Inside another project, a module is built only if something links it.
    if(NOT PROJECT_IS_TOP_LEVEL AND NOT LAZARET_INSTALL)
      set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  else()
    add_library(${name} INTERFACE)
    target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${root}>")
    target_link_libraries(${name} INTERFACE lazaret_api ${arg_PUBLIC})
  endif()
endfunction()
