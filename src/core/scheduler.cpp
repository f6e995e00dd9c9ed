#include "core/scheduler.hpp"

#include <cassert>

namespace lazaret::core {

void Scheduler::begin_run() {
  ++run_;
  draining_.reset();
}

Scheduler::Taken Scheduler::take(std::uint32_t place) {
  if (draining_) {
    const auto found = lanes_.find(*draining_);
    if (found != lanes_.end() && !found->second.parked.empty() &&
        may_join(found->second, found->second.parked.front())) {
      return hand_out(found->second, found->second.parked.pop(), place);
    }
    draining_.reset();
  }
  if (!ready_.empty()) {
    draining_ = ready_.front();
    ready_.pop_front();
    LaneState& lane = lanes_.at(*draining_);
    return hand_out(lane, lane.parked.pop(), place);
  }
  while (DeliveryQueue* queue = next_queue()) {
    Delivery& delivery = queue->pop();
    const auto [found, is_new] = lanes_.try_emplace(delivery.lane);
    LaneState& lane = found->second;
    if (is_new || (lane.parked.empty() && may_join(lane, delivery))) return hand_out(lane, delivery, place);
    lane.parked.push(delivery);
  }
  return {};
}

Delivery* Scheduler::take_ahead(std::size_t distance) {
  while (DeliveryQueue* queue = next_queue()) {
    Delivery& delivery = queue->pop();
    const auto [found, is_new] = lanes_.try_emplace(delivery.lane);
    found->second.parked.push(delivery);
    // Retries have failed before, so they go to the near end, and the far end stays the likeliest to succeed.
    if (is_new) ready_.insert(queue == &retries_ ? ready_.begin() : ready_.end(), delivery.lane);
  }
  if (ready_.empty()) return nullptr;
  const auto chosen = ready_.begin() + static_cast<std::ptrdiff_t>(std::min(distance, ready_.size() - 1));
  LaneState& lane = lanes_.at(*chosen);
  ready_.erase(chosen);
  return hand_out(lane, lane.parked.pop(), 0).delivery;
}

void Scheduler::finish(Lane lane) {
  const auto found = lanes_.find(lane);
  assert(found != lanes_.end() && found->second.out > 0);
  if (--found->second.out > 0) return;
  if (found->second.parked.empty()) {
    lanes_.erase(found);
  } else {
    ready_.push_back(lane);
  }
}

void Scheduler::drop(const Taken& taken, Lane lane) {
  lanes_.at(lane).last_place = taken.previous;
  finish(lane);
}

void Scheduler::put_back(Delivery& delivery) {
  LaneState& lane = lanes_.at(delivery.lane);
  lane.parked.restore(delivery);
  ++queued_;
  if (--lane.out == 0) ready_.push_front(delivery.lane);
}

Scheduler::Taken Scheduler::hand_out(LaneState& lane, Delivery& delivery, std::uint32_t place) {
  const Taken taken{.delivery = &delivery, .previous = lane.out == 0 ? kFirstOfLane : lane.last_place};
  ++lane.out;
  --queued_;
  lane.run = delivery.suspect ? 0 : run_;
  lane.last_place = place;
  return taken;
}

bool Scheduler::may_join(const LaneState& lane, const Delivery& delivery) const {
  return lane.out > 0 && lane.run == run_ && !delivery.suspect;
}

DeliveryQueue* Scheduler::next_queue() {
  if (retries_.empty()) return fresh_.empty() ? nullptr : &fresh_;
  retries_turn_ = !retries_turn_;
  return retries_turn_ || fresh_.empty() ? &retries_ : &fresh_;
}

}  // namespace lazaret::core
