#pragma once

#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#include <concepts>
#include <string>
#include <vector>

#include "sql/database.hpp"

// Plain structs as rows. A member is the column of its name: an integer, a `Time` in epoch milliseconds, a string as
// text, an optional string as a blob, or an enum as text, through its `name()` and `parse_name()`.

namespace lazaret::sql {

/// The columns of a struct with commas between them, each behind `prefix`.
template <class Struct>
[[nodiscard]] std::string columns(std::string_view prefix = {}) {
  std::string list;
  for (const std::string_view name : boost::pfr::names_as_array<Struct>()) {
    list.append(list.empty() ? "" : ", ").append(prefix).append(name);
  }
  return list;
}

template <class Struct>
[[nodiscard]] std::string insert_into(std::string_view table) {
  static const std::string rest = [] {
    std::string text = " (" + columns<Struct>() + ") VALUES ($1";
    for (std::size_t i = 2; i <= boost::pfr::tuple_size_v<Struct>; ++i) text += ", $" + std::to_string(i);
    return text + ")";
  }();
  return "INSERT INTO " + std::string(table) + rest;
}

template <class Struct>
void append_params(const Struct& item, Params& params) {
  boost::pfr::for_each_field(item, [&]<class Member>(const Member& member) {
    if constexpr (std::is_enum_v<Member>) {
      params.emplace_back(name(member));
    } else {
      params.emplace_back(member);
    }
  });
}

/// Reads a struct from the columns that begin at `column`, and moves `column` past them.
template <class Struct>
void read_row(const Row& row, int& column, Struct& item) {
  boost::pfr::for_each_field(item, [&]<class Member>(Member& member) {
    if constexpr (std::is_enum_v<Member>) {
      parse_name(row.bytes(column).value_or(""), member);
    } else if constexpr (std::integral<Member>) {
      member = static_cast<Member>(row.integer(column));
    } else if constexpr (std::same_as<Member, Time>) {
      member = format::from_epoch_ms(row.integer(column));
    } else if constexpr (std::same_as<Member, std::string>) {
      member = row.bytes(column).value_or("");
    } else {
      member = row.bytes(column);
    }
    ++column;
  });
}

/// The rows of a query whose columns are the struct's members, in order.
template <class Struct>
[[nodiscard]] Result<std::vector<Struct>> query(Database& database, const std::string& text,
                                                const Params& params = {}) {
  std::vector<Struct> items;
  LAZARET_TRY(database.run(text, params, [&](const Row& row) {
    int column = 0;
    read_row(row, column, items.emplace_back());
  }));
  return items;
}

/// `rest` is what follows FROM.
template <class Struct>
[[nodiscard]] Result<std::vector<Struct>> select(Database& database, const std::string& rest,
                                                 const Params& params = {}) {
  return query<Struct>(database, "SELECT " + columns<Struct>() + " FROM " + rest, params);
}

template <class Struct>
Result<std::int64_t> insert(Database& database, std::string_view table, const Struct& item,
                            std::string_view rest = {}) {
  Params params;
  append_params(item, params);
  return database.run(insert_into<Struct>(table).append(rest), params);
}

/// `Database::run_many` for each item of a range. `params_of` gives an item's parameters.
template <class Range, class ParamsOf>
Result<std::vector<bool>> run_each(Database& database, const std::string& statement, const Range& items,
                                   const ParamsOf& params_of) {
  return database.run_many(statement, items.size(),
                           [&](std::size_t i, Params& params) { params = params_of(items[i]); });
}

}  // namespace lazaret::sql
