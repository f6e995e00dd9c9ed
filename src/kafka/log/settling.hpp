#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <list>
#include <optional>
#include <vector>

#include "kafka/log/outbox.hpp"
#include "kafka/log/waiting.hpp"

namespace lazaret::kafka {

/// Finished records that the broker could still bring back, lane by lane and in order.
///
/// A crash replays an entry until its tombstone is stored. So that the key's last delivery is still its newest record,
/// no later record of the lane is committed before then. This holds back commits and tombstones, never a handler.
class Settling {
 public:
  struct Item {
    RecordId id = 0;
    Held* slot = nullptr;  ///< Its place in the ledger, if the log does not hold it.
    std::optional<Tombstone> tombstone{};
  };

  Settling(Shared& shared, Outbox& outbox, HeldList& ledger, Waiting& waiting, std::int64_t committed)
      : shared_(shared), outbox_(outbox), ledger_(ledger), waiting_(waiting), committed_(committed) {}

  /// A source record is done. Its slot is cleared now, or once the lane's tombstones are stored.
  void done(Held& slot) {
    if (lanes_.empty() || !lanes_.contains(slot.lane)) return ledger_.remove(slot);
    add(slot.lane, {.id = slot.id, .slot = &slot});
  }

  void add(core::Lane lane, Item item);

  /// The item, which is about to be added, goes no further until a matching `resume`: a write of it is under way.
  void suspend(RecordId id) { ++suspended_[id]; }
  void resume(core::Lane lane, RecordId id, Held* slot = nullptr);

  void committed(std::int64_t offset);

  [[nodiscard]] bool empty() const { return lanes_.empty(); }
  [[nodiscard]] bool wants_commit() const { return !behind_commit_.empty(); }

 private:
  struct Queue {
    std::list<Item> items;
    std::size_t tombstones_in_flight = 0;
    bool behind_commit = false;
  };

  void advance(core::Lane lane);
  [[nodiscard]] bool settle(core::Lane lane, Queue& queue, Item& item);

  Shared& shared_;
  Outbox& outbox_;
  HeldList& ledger_;
  Waiting& waiting_;
  std::int64_t committed_;
  boost::unordered_flat_map<core::Lane, Queue, core::LaneHash> lanes_;
  boost::unordered_flat_map<RecordId, std::uint32_t> suspended_;
  std::vector<core::Lane> behind_commit_;
};

}  // namespace lazaret::kafka
