lazaret_module(PUBLIC lazaret_app lazaret_server_http PRIVATE lazaret::lazaret OpenSSL::Crypto)
