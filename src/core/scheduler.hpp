#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "core/delivery.hpp"

namespace lazaret::core {

/// Chooses which records run next, so that each lane is in at most one run, in order.
///
/// Records wait in arrival order, and only the lanes of those that are out are tracked. So with healthy traffic the
/// table stays as small as the runs, however many keys there are.
class Scheduler {
 public:
  static constexpr std::uint32_t kFirstOfLane = UINT32_MAX;

  struct Taken {
    Delivery* delivery = nullptr;
    std::uint32_t previous = kFirstOfLane;  ///< The place in this run of the lane's record before it.
  };

  void add_fresh(Delivery& delivery) { add(fresh_, delivery); }

  /// Retries take turns with fresh records, so that neither starves the other.
  void add_retry(Delivery& delivery) { add(retries_, delivery); }

  /// Starts the run that `take` fills.
  void begin_run();

  /// The next record for the run, to be put at `place`. It is out until `finish` or `put_back`.
  [[nodiscard]] Taken take(std::uint32_t place);

  /// Instead of `take`: the first record of the lane at `distance` among those that could run, or of the last one.
  [[nodiscard]] Delivery* take_ahead(std::size_t distance);

  /// The record has left the engine, so its lane may go on.
  void finish(Lane lane);

  /// Like `finish`, for the record that `take` has just returned and that did not get its place.
  void drop(const Taken& taken, Lane lane);

  /// The record is to be taken again, before anything later of its lane.
  void put_back(Delivery& delivery);

  /// Records that are not out, whether or not their lanes are free.
  [[nodiscard]] std::size_t queued() const { return queued_; }
  [[nodiscard]] std::size_t free_lanes() const { return ready_.size(); }

 private:
  struct LaneState {
    DeliveryQueue parked;
    std::uint32_t out = 0;
    std::uint32_t last_place = 0;
    std::uint64_t run = 0;  ///< The run that may take more of it while it is out.
  };

  void add(DeliveryQueue& queue, Delivery& delivery) {
    delivery.sequence = ++sequence_;
    queue.push(delivery);
    ++queued_;
  }

  Taken hand_out(LaneState& lane, Delivery& delivery, std::uint32_t place);
  [[nodiscard]] bool may_join(const LaneState& lane, const Delivery& delivery) const;
  DeliveryQueue* next_queue();

  DeliveryQueue fresh_;
  DeliveryQueue retries_;
  boost::unordered_flat_map<Lane, LaneState, LaneHash> lanes_;  ///< Those with a record out or parked.
  std::deque<Lane> ready_;                                      ///< Those with records parked and none out.
  std::optional<Lane> draining_;                                ///< The ready lane that this run is taking.
  std::size_t queued_ = 0;
  std::uint64_t sequence_ = 0;
  std::uint64_t run_ = 0;
  bool retries_turn_ = false;
};

}  // namespace lazaret::core
