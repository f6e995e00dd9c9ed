#pragma once

#include <functional>
#include <memory>
#include <span>

#include "broker/cluster.hpp"
#include "cases/case.hpp"
#include "format/envelope.hpp"
#include "lazaret/options.hpp"
#include "sql/rows.hpp"

namespace lazaret::cases {

/// What only a broker's own module knows about where a redriven record goes.
class Routing {
 public:
  /// What a consumer wrote when it had finished with a record.
  struct Receipt {
    std::string ticket;
    bool handled = false;
  };

  virtual ~Routing() = default;

  /// The topic that reaches this group alone, if the group runs Lazaret.
  virtual Result<std::optional<std::string>> group_topic(const broker::TopicInfo& topic, const std::string& group) = 0;

  /// Where in that topic a case goes. Nothing if it has no place there.
  [[nodiscard]] virtual std::optional<std::int32_t> group_partition(const broker::TopicInfo& topic,
                                                                    const Case& head) const = 0;

  /// A record for that topic. The consumer's receipt, in the same partition, will bear the ticket.
  [[nodiscard]] virtual Message address(format::Envelope envelope, const std::string& ticket) const = 0;
  [[nodiscard]] virtual std::optional<Receipt> receipt(Message stored) const = 0;

  /// Where the broker's Java client would put a key, counting through the partitions from 0.
  [[nodiscard]] virtual std::int32_t partition_for(std::string_view key, std::int32_t partitions) const = 0;
};

/// The store, the cluster and the person of one command or request. For one thread at a time.
struct Desk {
  std::unique_ptr<sql::Database> database{};
  std::string store_id{};
  std::string store_name{};  ///< What another store's user is told.

  std::shared_ptr<broker::Cluster> cluster{};  ///< Null when working from the store alone, as is `routing`.
  std::shared_ptr<Routing> routing{};

  std::string person{};
  std::string reason{};
  bool execute = false;  ///< Whether to make changes, not just count them.

  Log log = [](LogLevel, std::string_view) {};
  std::function<void(std::string_view what, std::uint64_t done, std::uint64_t total)> progress =
      [](std::string_view, std::uint64_t, std::uint64_t) {};

  [[nodiscard]] sql::Database& db() const { return *database; }
};

/// What was given, or else a file in the user's data directory.
[[nodiscard]] Result<std::string> store_location(const std::string& given);

/// Opens a SQLite file or a PostgreSQL URL as a case store, creating or migrating its tables.
[[nodiscard]] Result<Desk> open_store(const std::string& location);

[[nodiscard]] Result<> need_cluster(const Desk& desk, std::string_view what_for);

[[nodiscard]] Result<std::vector<Source>> all_sources(const Desk& desk);

/// Adds the source unless the store has one of that cluster and topic. Gives the stored one. Needs a transaction.
[[nodiscard]] Result<Source> remember_source(const Desk& desk, Source source);

/// Commits an audit entry in the desk's person's name. Call it before the change. Returns the entry's `seq`.
[[nodiscard]] Result<std::int64_t> record_intent(const Desk& desk, std::string_view action, std::int64_t cases,
                                                 std::string detail);

/// Appends an entry under the next `seq`, unless its id is there, and returns its `seq`. Needs a transaction.
[[nodiscard]] Result<std::int64_t> append_audit(const Desk& desk, AuditEntry entry);

/// Ties an entry to the cases that it changes, in the transaction that changes them.
[[nodiscard]] Result<> link_audit(const Desk& desk, std::int64_t entry, std::span<const std::int64_t> seqs);

/// Lets the query planner know, if this many rows of a table are new.
[[nodiscard]] Result<> note_growth(const Desk& desk, std::string_view table, std::int64_t rows);

[[nodiscard]] std::string random_id();

/// To the millisecond, as the store keeps it.
[[nodiscard]] Time present();

}  // namespace lazaret::cases
