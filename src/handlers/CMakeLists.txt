find_package(Boost CONFIG REQUIRED COMPONENTS url)
find_package(OpenSSL 3 REQUIRED)

lazaret_module(
  PUBLIC lazaret_format
  PRIVATE lazaret_clock Boost::url OpenSSL::SSL)
