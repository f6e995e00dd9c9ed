lazaret_module(PRIVATE lazaret_runtime lazaret_kafka_log)
add_library(lazaret::testing ALIAS lazaret_testing)
