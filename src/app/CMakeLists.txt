find_package(tomlplusplus CONFIG REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

lazaret_module(
  PUBLIC lazaret_broker lazaret_cases lazaret_watch lazaret_kafka_log
  PRIVATE lazaret::rocketmq lazaret_rocketmq_cluster lazaret::metrics lazaret_handlers lazaret_kafka_client lazaret_kafka_member lazaret_kafka_properties tomlplusplus::tomlplusplus PkgConfig::utf8proc)
