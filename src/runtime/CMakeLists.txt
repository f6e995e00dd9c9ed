lazaret_module(PUBLIC lazaret_broker)
