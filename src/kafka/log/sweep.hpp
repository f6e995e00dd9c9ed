#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "kafka/log/marks.hpp"
#include "lazaret/record.hpp"

namespace lazaret::kafka {

/// Which entries a partition has to read back from its retry log, and where it reads next.
///
/// Jitter makes entries come due out of log order, so going straight to each would read the same stretch again and
/// again. A sweep goes forward, and turns back only after a rest in proportion to what it has read in vain.
class Sweep {
 public:
  struct Want {
    RecordId id = 0;
    std::int64_t offset = 0;
    std::uint64_t loads_before = 0;
  };

  void want(std::int64_t offset, RecordId id) { wants_.try_emplace(offset, Want{id, offset, loads_}); }
  [[nodiscard]] std::size_t size() const { return wants_.size(); }

  /// When a load could begin. `sharers` is how many partitions may be sweeping too.
  [[nodiscard]] Time ready_at(std::size_t sharers) const;

  /// Returns the offset to read from. Call it no sooner than `ready_at`.
  [[nodiscard]] std::int64_t begin_load(Time now, std::size_t sharers);

  /// The load has come to this offset. Returns whether it was wanted.
  bool arrive(std::int64_t offset) { return wants_.erase(offset) > 0; }

  /// Notes whether the record was kept. Returns whether the load should go on, given the bytes that it may keep.
  [[nodiscard]] bool count(std::size_t bytes, bool kept, std::size_t share);

  /// Returns what was wanted before the load began, and is not in the stretch that it has read.
  [[nodiscard]] std::vector<Want> end_load(std::int64_t until);

 private:
  [[nodiscard]] Time may_turn_at(std::size_t sharers) const;

  std::map<std::int64_t, Want> wants_;  ///< By log offset.
  std::uint64_t loads_ = 0;
  bool loading_ = false;
  std::int64_t cursor_ = 0;  ///< Where the load under way began, or the last one ended.
  Time turned_at_{};
  std::size_t wasted_ = 0;  ///< Bytes read in vain since then.
  std::size_t kept_ = 0;    ///< Bytes that this load has kept,
  std::size_t gap_ = 0;     ///< and read in vain since it last did.
};

}  // namespace lazaret::kafka
