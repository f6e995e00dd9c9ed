pkg_check_modules(store_sqlite REQUIRED sqlite3>=3.43) # Newer than the inbox needs.

lazaret_module(PUBLIC lazaret_broker lazaret_clock lazaret_sql PRIVATE nlohmann_json::nlohmann_json)
