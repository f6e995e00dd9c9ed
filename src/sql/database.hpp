#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/try.hpp"
#include "format/fields.hpp"
#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

struct sqlite3;
struct pg_conn;

// One thin interface over SQLite and PostgreSQL, so that each query is written once. Parameters are `$1`, `$2`...

namespace lazaret::sql {

/// A value for a parameter. It borrows its bytes.
struct Param {
  enum class Type : std::uint8_t { integer, text, blob };

  // NOLINTBEGIN(google-explicit-constructor): a list of parameters reads as a list of values.
  Param(std::int64_t whole) : type(Type::integer), number(whole) {}
  Param(Time time) : Param(format::epoch_ms(time)) {}
  Param(std::string_view text) : type(Type::text), bytes(text) {}
  Param(const std::string& text) : Param(std::string_view(text)) {}
  Param(const char* text) : Param(std::string_view(text)) {}
  Param(Bytes blob) : type(Type::blob), bytes(blob) {}
  Param(const std::optional<std::string>& blob) : Param(Bytes(blob)) {}
  // NOLINTEND(google-explicit-constructor)

  Type type;
  std::int64_t number = 0;
  Bytes bytes;
};

using Params = std::vector<Param>;

/// Valid during the callback that is given it.
class Row {
 public:
  /// 0 for null.
  [[nodiscard]] virtual std::int64_t integer(int column) const = 0;
  [[nodiscard]] virtual Bytes bytes(int column) const = 0;

 protected:
  ~Row() = default;
};

using EachRow = std::function<void(const Row&)>;

enum class Dialect : std::uint8_t { sqlite, postgres };

/// Held until it is destroyed, or until its process or its connection dies.
using Lock = std::shared_ptr<void>;

/// One connection, for one thread at a time.
class Database {
 public:
  virtual ~Database() = default;

  [[nodiscard]] virtual Dialect dialect() const = 0;
  [[nodiscard]] virtual bool in_transaction() const = 0;

  /// Runs one statement, and returns how many rows it changed. `each` must not use the database.
  virtual Result<std::int64_t> run(const std::string& statement, const Params& params = {},
                                   const EachRow& each = {}) = 0;

  /// Runs one statement `count` times without waiting in between, and says for each whether it changed a row.
  /// `fill` appends the parameters of one run. Call it inside a transaction.
  virtual Result<std::vector<bool>> run_many(const std::string& statement, std::size_t count,
                                             const std::function<void(std::size_t, Params&)>& fill) = 0;

  /// Runs several statements that have no parameters.
  virtual Result<> script(const std::string& statements) = 0;

  /// Excludes every other user of the database who asks for the same number. Null if somebody holds it.
  virtual Result<Lock> try_lock(std::int32_t number) = 0;

  /// Creates tables. `BLOB` and `WITHOUT ROWID` are translated.
  Result<> define(std::string statements);

  /// Runs `work` in a transaction that no other of these overlaps, and commits unless it fails.
  Result<> exclusively(const std::function<Result<>()>& work);

  /// The first column of the last row, or 0.
  Result<std::int64_t> integer(const std::string& query, const Params& params = {});

  /// The condition that the first expression holds the second, both text or both blobs.
  [[nodiscard]] std::string contains(std::string_view whole, std::string_view part) const;

  [[nodiscard]] std::string_view choose(std::string_view for_sqlite, std::string_view for_postgres) const {
    return dialect() == Dialect::sqlite ? for_sqlite : for_postgres;
  }
};

enum class Access : std::uint8_t { read_only, read_write };

[[nodiscard]] bool is_postgres_url(std::string_view location);

/// A PostgreSQL URL, or a SQLite file. For writing, a missing file is created with mode 0600 and commits are durable.
[[nodiscard]] Result<std::unique_ptr<Database>> open(const std::string& location, Access access);
[[nodiscard]] Result<std::unique_ptr<Database>> open_sqlite(const std::string& path, Access access);
[[nodiscard]] Result<std::unique_ptr<Database>> open_postgres(const std::string& url, Access access);

/// Uses a connection that somebody else owns, and changes none of its settings.
[[nodiscard]] std::unique_ptr<Database> borrow(sqlite3* connection);
[[nodiscard]] std::unique_ptr<Database> borrow(pg_conn* connection);

}  // namespace lazaret::sql
