find_package(Boost CONFIG REQUIRED COMPONENTS url)

lazaret_module(
  PUBLIC lazaret_format
  PRIVATE lazaret_clock Boost::url OpenSSL::SSL)
