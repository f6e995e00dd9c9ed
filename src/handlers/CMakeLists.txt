find_package(Boost CONFIG REQUIRED COMPONENTS url)

lazaret_module(
  PUBLIC lazaret_format
  PRIVATE lazaret_clock lazaret_tls Boost::url OpenSSL::SSL)
