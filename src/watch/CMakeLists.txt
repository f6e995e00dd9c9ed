lazaret_module(PUBLIC lazaret_broker lazaret_cases)
target_compile_options(lazaret_watch PRIVATE -O1)
