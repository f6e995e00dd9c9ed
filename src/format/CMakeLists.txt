lazaret_module(PUBLIC lazaret_core PRIVATE simdjson::simdjson OpenSSL::Crypto)
