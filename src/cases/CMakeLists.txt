find_package(nlohmann_json CONFIG REQUIRED)

lazaret_module(PUBLIC lazaret_broker lazaret_sql PRIVATE nlohmann_json::nlohmann_json)
