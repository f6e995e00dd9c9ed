#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/notices.hpp"
#include "kafka/log/entry_cache.hpp"
#include "kafka/log/group_client.hpp"
#include "kafka/log/held.hpp"
#include "lazaret/run.hpp"
#include "lazaret/status.hpp"

namespace lazaret::kafka {

/// The rules that make the retry log safe. The simulator breaks each in turn, to show that its checkers notice.
enum class Rule : std::uint8_t {
  followers_go_to_the_log = 1,     ///< Later records of a waiting key are written too, so the commit moves on.
  entries_wait_for_the_source,     ///< An entry runs only once everything before it in the source has a fate.
  successors_wait_for_tombstones,  ///< A key's next record is not committed before its predecessor's tombstone is
                                   ///< stored.
  foreign_entries_count,           ///< An entry that somebody else writes is never ignored.
  tombstones_wait_for_the_commit,  ///< A record's tombstone is written only once the commit has passed it.
  replays_outrun_compaction,       ///< A replay that takes longer than tombstones are kept starts again.
};

struct SourceSettings {
  Handler::Traits traits{};
  std::string instance{};  ///< Unique to this run of this process.
  std::optional<Rule> broken{};
};

/// What the partitions of one consumer have in common.
struct Shared {
  const Options& options;
  SourceSettings settings;
  GroupClient& client;
  core::Notices& notices;

  Time now{};
  HeldPool pool{client};
  EntryCache cache{};
  std::size_t partitions = 0;
  std::size_t inbox_bytes = 0;      ///< Fetched, and not yet lent.
  std::size_t unwritten_bytes = 0;  ///< Copied, and not yet stored by the broker.
  std::uint64_t quarantined = 0;
  bool any_waiting = false;
  Flow flow = Flow::normal;
  std::optional<Error> error{};

  [[nodiscard]] bool keeps(Rule rule) const { return settings.broken != rule; }

  // The memory budget, in eighths. While no record waits, fresh ones borrow the cache's two.
  // Fresh records that all fail become unwritten ones at once, past that share, so those count against them.
  [[nodiscard]] std::size_t fresh_limit() const {
    const std::size_t eighth = options.memory_budget / 8;
    return std::min((5 * eighth) - std::min(unwritten_bytes, 4 * eighth), (any_waiting ? 3 : 5) * eighth);
  }
  [[nodiscard]] std::size_t cache_limit() const {
    const std::size_t eighth = options.memory_budget / 8;
    return (5 * eighth) - std::clamp(pool.fresh_bytes(), 3 * eighth, 5 * eighth);
  }
  [[nodiscard]] std::size_t retry_limit() const { return options.memory_budget / 8; }
  [[nodiscard]] std::size_t inbox_limit() const { return options.memory_budget / 8; }
  [[nodiscard]] std::size_t unwritten_limit() const { return options.memory_budget / 8; }

  /// Entries that cannot run yet leave the rest of the cache to those that can.
  [[nodiscard]] std::size_t early_cache_limit() const { return cache_limit() / 4 * 3; }
};

}  // namespace lazaret::kafka
