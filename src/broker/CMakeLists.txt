lazaret_module(PUBLIC lazaret_format)
