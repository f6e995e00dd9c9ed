lazaret_module(PRIVATE lazaret_format OpenSSL::Crypto PkgConfig::rdkafka)
