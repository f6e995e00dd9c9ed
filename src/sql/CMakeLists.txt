pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.35)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET GLOBAL libpq>=14)

lazaret_module(PUBLIC lazaret_format PRIVATE PkgConfig::sqlite PkgConfig::libpq)
