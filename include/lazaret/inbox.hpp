#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

// Idempotent handling inside your own database transaction. Link `lazaret::inbox`; the consumer does not need it.

struct sqlite3;
struct pg_conn;  // libpq's PGconn.

namespace lazaret {

struct InboxOptions {
  /// Keeps handlers that share a database apart. The consumer group's name is a good one.
  std::string scope{};

  /// How long a business key is remembered. It costs a row for each event in that time.
  Duration ttl = std::chrono::days(45);

  /// How long after its first delivery a record may still be redriven. A shorter `ttl` is refused.
  Duration redrive_window = std::chrono::days(30);

  /// For tests. Empty: the system's clock.
  std::function<Time()> clock{};
};

/// Sets `column` to `to` in the row whose `key_column` is `key`, if it holds one of `from`.
struct Transition {
  std::string_view table;  ///< Names are quoted, so their case counts. It may be `schema.table`.
  std::string_view key_column;
  std::string_view key;
  std::string_view column;
  std::vector<std::string_view> from;
  std::string_view to;
};

/// Each call must be inside a transaction on the connection, and takes effect only if that transaction commits.
/// Like the connection, it is for one thread at a time. Destroy it before you close the connection.
class Inbox {
 public:
  enum class Seen : std::uint8_t { first_time, before };

  enum class Age : std::uint8_t {
    newer,  ///< Than any before it. It is now the one to beat.
    same,
    older,
  };

  enum class Change : std::uint8_t {
    applied,
    already_applied,  ///< The row was in the target state.
    illegal,          ///< The row is in a state that does not lead there.
    missing,          ///< There is no such row.
  };

  /// Creates the tables `lazaret_inbox` and `lazaret_inbox_versions` unless they exist. Call it outside a transaction.
  [[nodiscard]] static Result<Inbox> open(sqlite3* connection, InboxOptions options);
  [[nodiscard]] static Result<Inbox> open(pg_conn* connection, InboxOptions options);

  Inbox(Inbox&& other) noexcept;
  Inbox& operator=(Inbox&& other) noexcept;
  ~Inbox();

  /// Remembers an event by a name from the business, such as `loan-7:returned`. An offset will not do: a producer's
  /// resend and a redrive both change it. Of two transactions with one key, the second waits for the first.
  [[nodiscard]] Result<Seen> claim(std::string_view business_key);

  /// Compares an event's version, or its time, with the highest that was seen for the entity. These never expire.
  [[nodiscard]] Result<Age> advance(std::string_view entity, std::int64_t version);

  /// A conditional update of one of your own tables, which says why it matched no row.
  [[nodiscard]] Result<Change> apply(const Transition& transition);

 private:
  struct State;
  explicit Inbox(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace lazaret
