lazaret_module(PUBLIC fmt::fmt OpenSSL::SSL)
