#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <system_error>

#include "sql/database.hpp"

namespace lazaret::sql {
namespace {

constexpr int kBusyTimeoutMs = 60'000;
constexpr std::size_t kStatementsKept = 64;
constexpr mode_t kOwnerOnly = 0600;

// Freed pages are overwritten, so that what is purged cannot be read back from the file.
// Large pages make the indexes of a large store a quarter cheaper to fill. A file that exists keeps its own size.
constexpr const char* kWriterPragmas =
    "PRAGMA page_size = 16384;"
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -131072;"
    "PRAGMA analysis_limit = 1000; PRAGMA journal_size_limit = 134217728";

constexpr std::string_view kNeedsSpace = "; check the free space on its disk, then try again";
constexpr std::string_view kNeedsWriting = "; the file and its directory must be writable, or name another";

/// What a person can do about one of SQLite's codes.
std::string_view next_step(int code) {
  if (code == SQLITE_FULL || code == SQLITE_IOERR) return kNeedsSpace;
  if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN) return kNeedsWriting;
  return code == SQLITE_NOTADB ? "; is it the right file?" : "";
}

std::unexpected<Error> cannot_create(const std::string& path) {
  const int code = errno;
  std::string_view advice = code == ENOSPC || code == EDQUOT ? kNeedsSpace : kNeedsWriting;
  if (code == ENOENT) advice = "; make its directory first";
  return fail(fmt::format("cannot create {}: {}{}", path, std::generic_category().message(code), advice));
}

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  [[nodiscard]] std::int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }

  [[nodiscard]] Bytes bytes(int column) const override {
    if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return std::string_view(data != nullptr ? data : "", sqlite3_column_bytes(statement_, column));
  }

 private:
  sqlite3_stmt* statement_;
};

int bind_param(sqlite3_stmt* statement, int index, const Param& param) {
  if (param.type == Param::Type::integer) return sqlite3_bind_int64(statement, index, param.number);
  if (!param.bytes) return sqlite3_bind_null(statement, index);
  const char* data = param.bytes->empty() ? "" : param.bytes->data();  // A null pointer would bind NULL.
  if (param.type == Param::Type::blob) return sqlite3_bind_blob64(statement, index, data, param.bytes->size(), nullptr);
  return sqlite3_bind_text64(statement, index, data, param.bytes->size(), nullptr, SQLITE_UTF8);
}

class Sqlite final : public Database {
 public:
  explicit Sqlite(std::shared_ptr<sqlite3> connection) : connection_(std::move(connection)) {}

  [[nodiscard]] Dialect dialect() const override { return Dialect::sqlite; }
  [[nodiscard]] bool in_transaction() const override { return sqlite3_get_autocommit(connection_.get()) == 0; }

  Result<std::int64_t> run(const std::string& statement, const Params& params, const EachRow& each) override {
    LAZARET_ASSIGN(sqlite3_stmt* const prepared, prepare(statement, !params.empty()));
    return step(prepared, params, each);
  }

  Result<std::vector<bool>> run_many(const std::string& statement, std::size_t count,
                                     const std::function<void(std::size_t, Params&)>& fill) override {
    LAZARET_ASSIGN(sqlite3_stmt* const prepared, prepare(statement, true));
    std::vector<bool> changed;
    Params params;
    for (std::size_t i = 0; i < count; ++i) {
      params.clear();
      fill(i, params);
      LAZARET_ASSIGN(const auto rows, step(prepared, params, {}));
      changed.push_back(rows > 0);
    }
    return changed;
  }

  Result<> script(const std::string& statements) override {
    if (sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return failure();
    return {};
  }

  /// Locks a byte of a file of its own: closing a descriptor of the database's file would drop SQLite's locks.
  Result<Lock> try_lock(std::int32_t number) override {
    const std::string file = path() + "-lock";
    const int descriptor = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kOwnerOnly);
    if (descriptor < 0) return cannot_create(file);
    Lock lock(this, [descriptor](void*) { close(descriptor); });
    const struct flock byte{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &byte) == 0 ? lock : nullptr;
  }

  [[nodiscard]] std::unexpected<Error> failure() const {
    return fail(fmt::format("SQLite database {}: {}{}", path(), sqlite3_errmsg(connection_.get()),
                            next_step(sqlite3_errcode(connection_.get()))));
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  [[nodiscard]] std::string path() const {
    const char* name = sqlite3_db_filename(connection_.get(), "main");
    return name != nullptr ? name : "";
  }

  Result<sqlite3_stmt*> prepare(const std::string& statement, bool has_params) {
    if (const auto found = statements_.find(statement); found != statements_.end()) return found->second.get();
    if (statements_.size() >= kStatementsKept) statements_.clear();
    // SQLite takes `$2` for a name, and numbers names as they first appear. `?2` means the second.
    std::string text = statement;
    if (has_params) std::ranges::replace(text, '$', '?');
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), text.c_str(), -1, &prepared, nullptr) != SQLITE_OK) return failure();
    if (prepared == nullptr) return fail("the SQL statement is empty", Error::Kind::usage);
    statements_.emplace(statement, Statement(prepared, sqlite3_finalize));
    return prepared;
  }

  Result<std::int64_t> step(sqlite3_stmt* prepared, const Params& params, const EachRow& each) {
    const Statement reset(prepared, sqlite3_reset);
    int index = 0;
    for (const Param& param : params) {
      if (bind_param(prepared, ++index, param) != SQLITE_OK) return failure();
    }
    int code = 0;
    while ((code = sqlite3_step(prepared)) == SQLITE_ROW) {
      if (each) each(SqliteRow(prepared));
    }
    if (code != SQLITE_DONE) return failure();
    return sqlite3_changes(connection_.get());
  }

  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, Statement> statements_;
};

}  // namespace

Result<std::unique_ptr<Database>> open_sqlite(const std::string& path, Access access) {
  const bool writes = access == Access::read_write;
  if (writes) {
    // SQLite would create it readable by everybody, and gives its journal the same mode.
    const int created = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kOwnerOnly);
    if (created >= 0) close(created);
    if (created < 0 && errno != EEXIST) return cannot_create(path);
  }
  sqlite3* connection = nullptr;
  const int flags = SQLITE_OPEN_NOMUTEX | (writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
  const int code = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &connection, flags, nullptr);
  auto database = std::make_unique<Sqlite>(std::shared_ptr<sqlite3>(connection, sqlite3_close));
  if (code != SQLITE_OK) {
    return fail(fmt::format("cannot open {}: {}; it must be a file that you may {}", path, sqlite3_errstr(code),
                            writes ? "write" : "read"));
  }
  sqlite3_busy_timeout(connection, kBusyTimeoutMs);
  if (!writes) return database;

  // The switch to WAL does not wait for another process that is making the same switch.
  constexpr int kPauseMs = 20;
  auto ready = database->script(kWriterPragmas);
  for (int waited = 0; !ready && sqlite3_errcode(connection) == SQLITE_BUSY && waited < 100; ++waited) {
    sqlite3_sleep(kPauseMs);
    ready = database->script(kWriterPragmas);
  }
  LAZARET_TRY(ready);
  constexpr std::int64_t kCheckpointBytes = 128 << 20;
  LAZARET_ASSIGN(const auto page_bytes, database->integer("PRAGMA page_size"));
  sqlite3_wal_autocheckpoint(connection, static_cast<int>(kCheckpointBytes / page_bytes));
  return database;
}

std::unique_ptr<Database> borrow(sqlite3* connection) {
  return std::make_unique<Sqlite>(std::shared_ptr<sqlite3>(connection, [](sqlite3*) {}));
}

}  // namespace lazaret::sql
