find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

lazaret_module(PUBLIC lazaret_format PRIVATE simdjson::simdjson OpenSSL::Crypto ZLIB::ZLIB PkgConfig::lz4 PkgConfig::zstd)
