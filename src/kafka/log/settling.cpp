#include "kafka/log/settling.hpp"

#include <algorithm>

namespace lazaret::kafka {

void Settling::add(core::Lane lane, Item item) {
  auto& items = lanes_[lane].items;
  // One slot holds the commit back for all that follow it.
  const bool covered = !item.tombstone && !items.empty() && !items.back().tombstone && items.back().id < item.id;
  if (covered || (!item.tombstone && !shared_.keeps(Rule::successors_wait_for_tombstones))) {
    ledger_.remove(*item.slot);
  } else {
    items.push_back(std::move(item));
  }
  advance(lane);
}

void Settling::resume(core::Lane lane, RecordId id, Held* slot) {
  if (slot != nullptr) std::ranges::find(lanes_.at(lane).items, id, &Item::id)->slot = slot;
  if (--suspended_.at(id) == 0) suspended_.erase(id);
  advance(lane);
}

void Settling::committed(std::int64_t offset) {
  if (std::exchange(committed_, offset) == offset) return;
  for (const core::Lane lane : std::exchange(behind_commit_, {})) {
    lanes_.at(lane).behind_commit = false;
    advance(lane);
  }
}

void Settling::advance(core::Lane lane) {
  Queue& queue = lanes_.at(lane);
  while (!queue.items.empty() && !queue.behind_commit && settle(lane, queue, queue.items.front())) {
    queue.items.pop_front();
  }
  if (queue.items.empty() && queue.tombstones_in_flight == 0) lanes_.erase(lane);
}

/// Returns whether the item needs no more attention.
bool Settling::settle(core::Lane lane, Queue& queue, Item& item) {
  if (item.tombstone && suspended_.contains(item.id)) return false;
  if (item.slot != nullptr) {
    if (queue.tombstones_in_flight > 0) return false;
    ledger_.remove(*std::exchange(item.slot, nullptr));
  }
  if (!item.tombstone) return true;
  // Until then the source would bring the record back, with its attempts forgotten.
  if (item.id >= committed_ && shared_.keeps(Rule::tombstones_wait_for_the_commit)) {
    queue.behind_commit = true;
    behind_commit_.push_back(lane);
    return false;
  }
  // Tombstones are pipelined, so one may be lost where the next is stored. Naming the lane makes each cover those
  // before.
  if (item.id >= 0) item.tombstone->lane = lane;
  ++queue.tombstones_in_flight;
  outbox_.write(std::move(*item.tombstone), [this, lane, id = item.id](auto /*offset*/) {
    if (const Waiter* waiter = waiting_.find(id)) waiting_.forget(*waiter);
    --lanes_.at(lane).tombstones_in_flight;
    advance(lane);
  });
  return true;
}

}  // namespace lazaret::kafka
