find_package(OpenSSL 3 REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

lazaret_module(PUBLIC lazaret_rocketmq_wire lazaret_clock PRIVATE OpenSSL::SSL nlohmann_json::nlohmann_json)
