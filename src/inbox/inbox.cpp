#include "lazaret/inbox.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "clock/clock.hpp"
#include "core/notices.hpp"
#include "sql/database.hpp"

namespace lazaret {
namespace {

constexpr const char* kInboxTables = R"(
CREATE TABLE IF NOT EXISTS lazaret_inbox (
  scope TEXT NOT NULL, business_key BLOB NOT NULL, seen_at BIGINT NOT NULL, expires_at BIGINT NOT NULL,
  PRIMARY KEY (scope, business_key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS lazaret_inbox_expiry ON lazaret_inbox (expires_at);
CREATE TABLE IF NOT EXISTS lazaret_inbox_versions (
  scope TEXT NOT NULL, entity BLOB NOT NULL, version BIGINT NOT NULL, PRIMARY KEY (scope, entity)) WITHOUT ROWID)";

/// PostgreSQL cannot index much more, and both databases must behave alike.
constexpr std::size_t kLongestInboxKey = 2000;
constexpr std::size_t kLongestScope = 255;

/// Each sweep removes more keys than the claims between two sweeps add.
constexpr std::uint64_t kClaimsPerSweep = 100;
constexpr std::int64_t kKeysPerSweep = 400;

/// Backticks for SQLite, which takes an unknown name in double quotes for a string.
std::string quoted_name(const sql::Database& database, std::string_view name) {
  const std::string quote(database.choose("`", "\""));
  std::string text = boost::replace_all_copy(std::string(name), quote, quote + quote);
  boost::replace_all(text, ".", quote + "." + quote);
  return quote + text + quote;
}

}  // namespace

struct Inbox::State {
  std::unique_ptr<sql::Database> database;
  InboxOptions options;
  std::uint64_t claims = 0;

  static Result<Inbox> open(std::unique_ptr<sql::Database> database, InboxOptions options) {
    if (options.scope.empty() || options.scope.size() > kLongestScope) {
      return fail("the inbox needs a scope of 1 to 255 bytes, such as the consumer group's name", Error::Kind::usage);
    }
    if (options.ttl < options.redrive_window || options.ttl <= Duration::zero()) {
      return fail(fmt::format("the inbox's ttl of {} is shorter than the redrive window of {}, so a late redrive would "
                              "take effect twice; raise the ttl",
                              core::spoken(options.ttl), core::spoken(options.redrive_window)),
                  Error::Kind::usage);
    }
    if (database->in_transaction()) return fail("open the inbox outside a transaction", Error::Kind::usage);
    // Looked for first, so that an application whose tables a migration made needs no right to create any.
    if (!database->script("SELECT 1 FROM lazaret_inbox, lazaret_inbox_versions WHERE 1 = 0")) {
      LAZARET_TRY(database->exclusively([&] { return database->define(kInboxTables); }));
    }
    if (!options.clock) options.clock = now;
    return Inbox(std::make_unique<State>(std::move(database), std::move(options)));
  }

  [[nodiscard]] Result<> check(std::string_view key) const {
    if (!database->in_transaction()) {
      return fail("the inbox must be used inside the transaction that has the event's effect; BEGIN first",
                  Error::Kind::usage);
    }
    if (!key.empty() && key.size() <= kLongestInboxKey) return {};
    return fail(fmt::format("an inbox key must have 1 to {} bytes, not {}", kLongestInboxKey, key.size()),
                Error::Kind::usage);
  }

  [[nodiscard]] Result<> sweep(Time now) const {
    LAZARET_TRY(database->run(
        fmt::format("DELETE FROM lazaret_inbox WHERE (scope, business_key) IN (SELECT scope, business_key FROM "
                    "lazaret_inbox WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2 {})",
                    database->choose("", "FOR UPDATE SKIP LOCKED")),
        {now, kKeysPerSweep}));
    return {};
  }
};

Inbox::Inbox(std::unique_ptr<State> state) : state_(std::move(state)) {}
Inbox::Inbox(Inbox&&) noexcept = default;
Inbox& Inbox::operator=(Inbox&&) noexcept = default;
Inbox::~Inbox() = default;

Result<Inbox> Inbox::open(sqlite3* connection, InboxOptions options) {
  return State::open(sql::borrow(connection), std::move(options));
}

Result<Inbox> Inbox::open(pg_conn* connection, InboxOptions options) {
  return State::open(sql::borrow(connection), std::move(options));
}

Result<Inbox::Seen> Inbox::claim(std::string_view business_key) {
  LAZARET_TRY(state_->check(business_key));
  const Time now = state_->options.clock();
  const Time expiry = now + std::min(state_->options.ttl, Time::max() - now);
  LAZARET_ASSIGN(const auto changed,
                 state_->database->run(
                     "INSERT INTO lazaret_inbox (scope, business_key, seen_at, expires_at) VALUES ($1, $2, $3, $4) "
                     "ON CONFLICT (scope, business_key) DO UPDATE SET seen_at = $3, expires_at = $4 WHERE "
                     "lazaret_inbox.expires_at <= $3",
                     {state_->options.scope, Bytes(business_key), now, expiry}));
  if (state_->claims++ % kClaimsPerSweep == 0) LAZARET_TRY(state_->sweep(now));
  return changed > 0 ? Seen::first_time : Seen::before;
}

Result<Inbox::Age> Inbox::advance(std::string_view entity, std::int64_t version) {
  LAZARET_TRY(state_->check(entity));
  const sql::Params params{state_->options.scope, Bytes(entity), version};
  LAZARET_ASSIGN(const auto changed,
                 state_->database->run(
                     "INSERT INTO lazaret_inbox_versions (scope, entity, version) VALUES ($1, $2, $3) "
                     "ON CONFLICT (scope, entity) DO UPDATE SET version = $3 WHERE lazaret_inbox_versions.version < $3",
                     params));
  if (changed > 0) return Age::newer;
  LAZARET_ASSIGN(
      const auto same,
      state_->database->integer(
          "SELECT count(*) FROM lazaret_inbox_versions WHERE scope = $1 AND entity = $2 AND version = $3", params));
  return same > 0 ? Age::same : Age::older;
}

Result<Inbox::Change> Inbox::apply(const Transition& transition) {
  LAZARET_TRY(state_->check(transition.key));
  if (transition.from.empty()) return fail("a transition needs a state to come from", Error::Kind::usage);
  sql::Database& database = *state_->database;
  const auto table = quoted_name(database, transition.table);
  const auto key = quoted_name(database, transition.key_column);
  const auto column = quoted_name(database, transition.column);

  sql::Params params{transition.key, transition.to};
  std::string sources;
  for (const std::string_view from : transition.from) {
    params.emplace_back(from);
    sources += fmt::format("{}${}", sources.empty() ? "" : ", ", params.size());
  }
  LAZARET_ASSIGN(const auto changed,
                 database.run(fmt::format("UPDATE {0} SET {2} = $2 WHERE {1} = $1 AND {2} IN ({3}) AND {2} <> $2",
                                          table, key, column, sources),
                              params));
  if (changed > 0) return Change::applied;

  Change found = Change::missing;
  LAZARET_TRY(database.run(
      fmt::format("SELECT {2} = $2 FROM {0} WHERE {1} = $1", table, key, column), {transition.key, transition.to},
      [&](const sql::Row& row) { found = row.integer(0) != 0 ? Change::already_applied : Change::illegal; }));
  return found;
}

}  // namespace lazaret
