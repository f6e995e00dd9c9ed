find_path(LAZARET_HTTPLIB httplib.h REQUIRED)

lazaret_module(PUBLIC lazaret::lazaret PRIVATE lazaret_format OpenSSL::SSL)
target_include_directories(lazaret_server_http SYSTEM PRIVATE "${LAZARET_HTTPLIB}")
target_compile_definitions(lazaret_server_http PRIVATE CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_LISTEN_BACKLOG=256)
# It answers people and scrapers, and optimising cpp-httplib would triple its time to compile.
target_compile_options(lazaret_server_http PRIVATE -O0)
add_library(lazaret::metrics ALIAS lazaret_server_http)
