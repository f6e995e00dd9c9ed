find_package(SQLite3 REQUIRED)

add_library(libraryd_loans STATIC loans.cpp)
target_link_libraries(libraryd_loans PUBLIC lazaret::inbox PRIVATE SQLite3::SQLite3)
lazaret_warnings(libraryd_loans)

add_executable(libraryd libraryd.cpp)
target_link_libraries(libraryd PRIVATE libraryd_loans lazaret::lazaret lazaret::rocketmq)
lazaret_warnings(libraryd)

# It borrows Lazaret's JSON decoder and the loans' code, and none of its consumer.
add_executable(libraryd-plain plain.cpp)
target_link_libraries(libraryd-plain PRIVATE libraryd_loans lazaret_format PkgConfig::rdkafka)
lazaret_warnings(libraryd-plain)
