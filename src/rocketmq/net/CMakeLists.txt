lazaret_module(PUBLIC lazaret_rocketmq_wire lazaret_clock PRIVATE lazaret_tls nlohmann_json::nlohmann_json)
# Some builds of jemalloc replace free() but not aligned_alloc(), and a user's program may link one.
target_compile_definitions(lazaret_rocketmq_net PRIVATE BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC)
