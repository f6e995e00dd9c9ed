lazaret_module(PUBLIC lazaret_app lazaret_server_http PRIVATE lazaret::lazaret OpenSSL::Crypto)
target_compile_options(lazaret_server PRIVATE -O1)

add_subdirectory(access)
add_subdirectory(api)
add_subdirectory(site)
