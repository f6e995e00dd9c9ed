lazaret_module(PUBLIC lazaret_kafka_log PRIVATE lazaret_kafka_client OpenSSL::Crypto)
