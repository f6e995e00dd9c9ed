lazaret_module(PUBLIC lazaret_server lazaret_server_access)
target_compile_options(lazaret_server_api PRIVATE -O1)
target_compile_definitions(lazaret_server_api PRIVATE LAZARET_VERSION="${PROJECT_VERSION}")
