lazaret_module(PRIVATE lazaret_clock lazaret_sql)
add_library(lazaret::inbox ALIAS lazaret_inbox)
