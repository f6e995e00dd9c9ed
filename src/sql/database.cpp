#include "sql/database.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <tuple>

namespace lazaret::sql {

Result<> Database::define(std::string statements) {
  if (dialect() == Dialect::postgres) {
    boost::replace_all(statements, " BLOB", " BYTEA");
    boost::replace_all(statements, " WITHOUT ROWID", "");
  }
  return script(statements);
}

Result<> Database::exclusively(const std::function<Result<>()>& work) {
  // Each statement must see what was committed while this one waited for the lock, whatever the server's default.
  auto outcome = script(std::string(
      choose("BEGIN IMMEDIATE", "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(1818327649, 0)")));
  if (outcome) outcome = work();
  if (outcome) outcome = script("COMMIT");
  if (!outcome && in_transaction()) std::ignore = script("ROLLBACK");
  return outcome;
}

Result<std::int64_t> Database::integer(const std::string& query, const Params& params) {
  std::int64_t found = 0;
  LAZARET_TRY(run(query, params, [&](const Row& row) { found = row.integer(0); }));
  return found;
}

std::string Database::contains(std::string_view whole, std::string_view part) const {
  return dialect() == Dialect::sqlite ? fmt::format("instr({}, {}) > 0", whole, part)
                                      : fmt::format("position({} IN {}) > 0", part, whole);
}

bool is_postgres_url(std::string_view location) {
  return location.starts_with("postgres://") || location.starts_with("postgresql://");
}

Result<std::unique_ptr<Database>> open(const std::string& location, Access access) {
  if (is_postgres_url(location)) return open_postgres(location, access);
  if (location.contains("://")) {
    return fail("a database is the path of a SQLite file, or a URL that begins with postgresql://", Error::Kind::usage);
  }
  return open_sqlite(location, access);
}

}  // namespace lazaret::sql
