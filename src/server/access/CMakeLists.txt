lazaret_module(PUBLIC lazaret_app lazaret_server_http PRIVATE OpenSSL::Crypto)
target_compile_options(lazaret_server_access PRIVATE -O1)
