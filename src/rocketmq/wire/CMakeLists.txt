lazaret_module(PUBLIC lazaret_format PRIVATE simdjson::simdjson OpenSSL::Crypto ZLIB::ZLIB PkgConfig::libdeflate PkgConfig::lz4 PkgConfig::zstd)
