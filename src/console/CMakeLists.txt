find_program(LAZARET_NPM npm REQUIRED)
set(web "${PROJECT_SOURCE_DIR}/web")
set(npm "${LAZARET_NPM}" --prefix "${web}" --loglevel=error)

set(packages "${web}/node_modules/.package-lock.json")
add_custom_command(OUTPUT "${packages}" COMMAND ${npm} ci --prefer-offline DEPENDS "${web}/package-lock.json"
                   COMMENT "Installing the console's packages" VERBATIM)
add_custom_target(console_packages DEPENDS "${packages}")

# Only tsc and ESLint read the types, so a change to the API rebuilds nothing.
add_custom_target(console_types COMMAND ${npm} run --silent types VERBATIM)
add_dependencies(console_types console_packages)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS "${web}/src/*")
list(FILTER pages EXCLUDE REGEX "\\.(d|test)\\.ts$")
set(bundle "${CMAKE_CURRENT_BINARY_DIR}/bundle")
add_custom_command(OUTPUT "${bundle}/bundle.cpp"
                   COMMAND ${npm} run --silent build -- --outDir "${bundle}" --emptyOutDir --logLevel warn
                   DEPENDS ${pages} "${web}/index.html" "${web}/embed.ts" "${web}/vite.config.ts" "${web}/package-lock.json"
                   COMMENT "Building the console" VERBATIM)

lazaret_module()
add_dependencies(lazaret_console console_packages)
target_sources(lazaret_console PRIVATE "${bundle}/bundle.cpp")
set_source_files_properties("${bundle}/bundle.cpp" PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
