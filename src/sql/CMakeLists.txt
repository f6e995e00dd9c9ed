lazaret_module(PUBLIC lazaret_format PRIVATE PkgConfig::sqlite PkgConfig::libpq)
