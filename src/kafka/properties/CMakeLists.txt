find_package(OpenSSL 3 REQUIRED)

lazaret_module(PRIVATE lazaret_format OpenSSL::Crypto PkgConfig::rdkafka)
