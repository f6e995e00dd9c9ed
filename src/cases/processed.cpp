#include "cases/processed.hpp"

#include <fmt/format.h>

#include "format/csv.hpp"
#include "format/words.hpp"
#include "sql/database.hpp"

namespace lazaret::cases {

Result<ProcessedKeys> processed_in_csv(std::string_view text, std::string_view column) {
  ProcessedKeys keys;
  LAZARET_TRY(format::read_csv_column(text, column, [&](std::string_view key) { ++keys[std::string(key)]; }));
  return keys;
}

Result<ProcessedKeys> processed_in_database(const std::string& location, std::string_view query) {
  LAZARET_ASSIGN(const auto database, sql::open(location, sql::Access::read_only));
  query = format::trim(query);
  if (query.ends_with(';')) query.remove_suffix(1);
  ProcessedKeys keys;
  // The cast spells a number or a uuid as a record would.
  LAZARET_TRY(database->run(
      fmt::format("WITH lazaret_keys (k) AS ({}\n) SELECT CAST(k AS TEXT) FROM lazaret_keys WHERE k IS NOT NULL",
                  query),
      {}, [&](const sql::Row& row) { ++keys[std::string(row.bytes(0).value_or(""))]; }));
  return keys;
}

}  // namespace lazaret::cases
