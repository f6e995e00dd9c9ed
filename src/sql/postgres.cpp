#include <fmt/format.h>
#include <libpq-fe.h>

#include <array>
#include <tuple>

#include "format/bytes.hpp"
#include "format/words.hpp"
#include "sql/database.hpp"

namespace lazaret::sql {
namespace {

using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr Oid kByteaType = 17;
constexpr int kBinaryFormat = 1;

/// Few enough that the server's replies fit the socket's buffer while we are still sending.
constexpr std::size_t kPipelineDepth = 1000;

/// Rows come in binary, where text and bytea are their own bytes and an integer is big-endian.
class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* reply, int row) : reply_(reply), row_(row) {}

  [[nodiscard]] std::int64_t integer(int column) const override {
    return format::big_endian(bytes(column).value_or("")).value_or(0);
  }

  [[nodiscard]] Bytes bytes(int column) const override {
    if (PQgetisnull(reply_, row_, column) != 0) return std::nullopt;
    return std::string_view(PQgetvalue(reply_, row_, column), PQgetlength(reply_, row_, column));
  }

 private:
  const PGresult* reply_;
  int row_;
};

/// Numbers and text go as untyped text, so that the server fits them to any column, be it an enum or a uuid.
struct WireParams {
  explicit WireParams(const Params& params) : count(static_cast<int>(params.size())) {
    texts.reserve(params.size());
    for (const Param& param : params) {
      const bool blob = param.type == Param::Type::blob;
      types.push_back(blob ? kByteaType : 0);
      formats.push_back(blob ? kBinaryFormat : 0);
      lengths.push_back(static_cast<int>(param.bytes.value_or("").size()));
      if (blob) {
        values.push_back(!param.bytes ? nullptr : (param.bytes->empty() ? "" : param.bytes->data()));
      } else {
        texts.push_back(param.bytes ? std::string(*param.bytes) : std::to_string(param.number));
        values.push_back(texts.back().c_str());
        has_nul = has_nul || texts.back().contains('\0');
      }
    }
  }

  int count;
  bool has_nul = false;
  std::vector<std::string> texts;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
};

constexpr const char* kNulInText = "PostgreSQL cannot keep text that has a NUL byte";

class Postgres final : public Database {
 public:
  explicit Postgres(std::shared_ptr<PGconn> connection) : connection_(std::move(connection)) {}

  [[nodiscard]] Dialect dialect() const override { return Dialect::postgres; }

  [[nodiscard]] bool in_transaction() const override {
    const auto status = PQtransactionStatus(connection_.get());
    return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
  }

  Result<std::int64_t> run(const std::string& statement, const Params& params, const EachRow& each) override {
    const WireParams wire(params);
    if (wire.has_nul) return fail(kNulInText, Error::Kind::usage);
    const Reply reply(PQexecParams(connection_.get(), statement.c_str(), wire.count, wire.types.data(),
                                   wire.values.data(), wire.lengths.data(), wire.formats.data(), kBinaryFormat),
                      PQclear);
    LAZARET_ASSIGN(const auto changed, outcome(reply));
    for (int row = 0; each && row < PQntuples(reply.get()); ++row) each(PostgresRow(reply.get(), row));
    return changed;
  }

  Result<std::vector<bool>> run_many(const std::string& statement, std::size_t count,
                                     const std::function<void(std::size_t, Params&)>& fill) override {
    std::vector<bool> changed;
    while (changed.size() < count) {
      if (PQenterPipelineMode(connection_.get()) == 0) return failure(nullptr);
      const auto sent = send_runs(statement, changed.size(), std::min(count, changed.size() + kPipelineDepth), fill);
      const auto received = receive_runs(changed);
      PQexitPipelineMode(connection_.get());
      LAZARET_TRY(received);
      LAZARET_TRY(sent);
    }
    return changed;
  }

  Result<> script(const std::string& statements) override {
    LAZARET_TRY(outcome(Reply(PQexec(connection_.get(), statements.c_str()), PQclear)));
    return {};
  }

  Result<Lock> try_lock(std::int32_t number) override {
    LAZARET_ASSIGN(const auto taken, integer("SELECT pg_try_advisory_lock(1818327650, $1)", {number}));
    if (taken == 0) return nullptr;
    return Lock(
        this, [this, number](void*) { std::ignore = integer("SELECT pg_advisory_unlock(1818327650, $1)", {number}); });
  }

  [[nodiscard]] std::unexpected<Error> failure(const PGresult* reply) const {
    const char* primary = PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
    const std::string_view text = primary != nullptr ? primary : PQerrorMessage(connection_.get());
    const char* name = PQdb(connection_.get());
    return fail(fmt::format("PostgreSQL database {}: {}", name != nullptr ? name : "",
                            format::trim(text.substr(0, text.find('\n')))));
  }

 private:
  [[nodiscard]] Result<std::int64_t> outcome(const Reply& reply) const {
    const auto status = PQresultStatus(reply.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) return failure(reply.get());
    return format::number_from<std::int64_t>(PQcmdTuples(reply.get())).value_or(0);
  }

  Result<> send_runs(const std::string& statement, std::size_t first, std::size_t end,
                     const std::function<void(std::size_t, Params&)>& fill) {
    Params params;
    for (std::size_t i = first; i < end; ++i) {
      params.clear();
      fill(i, params);
      const WireParams wire(params);
      if (wire.has_nul) return fail(kNulInText, Error::Kind::usage);
      if (i == first) PQsendPrepare(connection_.get(), "", statement.c_str(), wire.count, wire.types.data());
      if (PQsendQueryPrepared(connection_.get(), "", wire.count, wire.values.data(), wire.lengths.data(),
                              wire.formats.data(), kBinaryFormat) == 0) {
        return failure(nullptr);
      }
    }
    return {};
  }

  /// Reads to the end of the pipeline even after an error, so that the connection can roll back.
  Result<> receive_runs(std::vector<bool>& changed) {
    if (PQpipelineSync(connection_.get()) == 0) return failure(nullptr);
    Result<> first_error;
    for (bool prepared = false; PQstatus(connection_.get()) == CONNECTION_OK;) {
      const Reply reply(PQgetResult(connection_.get()), PQclear);
      if (PQresultStatus(reply.get()) == PGRES_PIPELINE_SYNC) return first_error;
      if (!reply || !first_error) continue;
      const auto rows = outcome(reply);
      if (!rows) first_error = std::unexpected(rows.error());
      if (rows && std::exchange(prepared, true)) changed.push_back(*rows > 0);
    }
    return failure(nullptr);
  }

  std::shared_ptr<PGconn> connection_;
};

}  // namespace

Result<std::unique_ptr<Database>> open_postgres(const std::string& url, Access access) {
  // libpq's complaint about a malformed URL quotes it, password and all. An @ of the password would end up in the host.
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  const bool malformed = parsed == nullptr || url.find('@') != url.substr(0, url.find('?')).rfind('@');
  PQconninfoFree(parsed);
  if (malformed) {
    return fail(
        "the PostgreSQL URL is malformed; write postgresql://user:password@host:5432/database, with any "
        "@, /, % or space in the password percent-encoded",
        Error::Kind::usage);
  }
  // What comes before `dbname` is a default that the URL may override.
  const auto names = std::to_array<const char*>(
      {"connect_timeout", "fallback_application_name", "dbname", "client_encoding", nullptr});
  const auto values = std::to_array<const char*>({"10", "lazaret", url.c_str(), "UTF8", nullptr});
  const std::shared_ptr<PGconn> connection(PQconnectdbParams(names.data(), values.data(), 1), PQfinish);
  auto database = std::make_unique<Postgres>(connection);
  if (PQstatus(connection.get()) != CONNECTION_OK) {
    return fail(database->failure(nullptr).error().message + "; check the URL, the password and that the server runs");
  }
  LAZARET_TRY(database->script(access == Access::read_only
                                   ? "SET default_transaction_read_only = on"
                                   : "SET client_min_messages = error; SET synchronous_commit = on"));
  return database;
}

std::unique_ptr<Database> borrow(pg_conn* connection) {
  return std::make_unique<Postgres>(std::shared_ptr<PGconn>(connection, [](PGconn*) {}));
}

}  // namespace lazaret::sql
