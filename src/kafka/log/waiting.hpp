#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_node_map.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include "core/lane.hpp"
#include "kafka/log/marks.hpp"

namespace lazaret::kafka {

/// All that memory holds of a record that waits.
struct Waiter {
  RecordId id = 0;
  core::Lane lane = 0;
  Waiter* next = nullptr;
  std::int64_t log_offset = -1;  ///< Of its newest entry. Negative while that is not known.
  Time due{};
  std::uint32_t waits = 0;
  bool in_log = false;    ///< A write was at least attempted, so it needs a tombstone.
  bool foreign = false;   ///< Read from the log, so the source may still hold earlier records of its lane.
  bool doubted = false;   ///< It may be what killed the owner before.
  bool finished = false;  ///< Out of its chain, and kept until its tombstone is stored.
};

/// The index of a partition's waiting records: a chain for each lane, in offset order.
class Waiting {
 public:
  [[nodiscard]] bool has_chain(core::Lane lane) const { return !chains_.empty() && chains_.contains(lane); }
  [[nodiscard]] Waiter* head(core::Lane lane) const;
  [[nodiscard]] Waiter* find(RecordId id) {
    const auto found = waiters_.empty() ? waiters_.end() : waiters_.find(id);
    return found == waiters_.end() ? nullptr : &found->second;
  }

  /// Puts it in its chain. If that is before one that is lent, the chain is recalled.
  Waiter& add(RecordId id, core::Lane lane);

  /// Takes it out of its chain. `forget` it when the log no longer holds it.
  void finish(Waiter& waiter);
  void forget(const Waiter& waiter) { waiters_.erase(RecordId{waiter.id}); }

  /// How many are in chains.
  [[nodiscard]] std::size_t size() const { return size_; }

  template <class Function>
  void each_head(const Function& function) {
    for (auto& [lane, chain] : chains_) function(*chain.head);
  }

  // A chain is lent from its head, one record at first and more with each that succeeds.

  [[nodiscard]] Waiter* next_to_lend(core::Lane lane) const;

  /// Notes that `next_to_lend` was lent, and returns the generation that its delivery must carry.
  std::uint32_t lent(const Waiter& waiter);

  /// Voids the lane's deliveries, so that lending starts again from the head.
  void recall(core::Lane lane) { loans_.erase(lane); }
  [[nodiscard]] bool is_current(core::Lane lane, std::uint32_t generation) const;
  [[nodiscard]] std::size_t on_loan(core::Lane lane) const;

  /// The reader of the log has come across this entry.
  void seen(Waiter& waiter, std::int64_t log_offset);

  /// The oldest entry that the reader has come across and that is still needed.
  [[nodiscard]] std::optional<std::int64_t> oldest_seen();

 private:
  struct Chain {
    Waiter* head = nullptr;
    Waiter* tail = nullptr;
  };

  struct Loan {
    Waiter* last = nullptr;  ///< Null when nothing is out.
    std::uint32_t generation = 0;
    std::uint32_t out = 0;
    std::uint32_t window = 1;
  };

  struct Sighting {
    std::int64_t log_offset;
    RecordId id;
  };

  [[nodiscard]] bool is_stale(const Sighting& sighting) const;

  boost::unordered_node_map<RecordId, Waiter> waiters_;
  boost::unordered_flat_map<core::Lane, Chain, core::LaneHash> chains_;
  boost::unordered_flat_map<core::Lane, Loan, core::LaneHash> loans_;
  std::deque<Sighting> sightings_;  ///< In log order.
  std::size_t size_ = 0;
  std::uint32_t generation_ = 0;
};

}  // namespace lazaret::kafka
