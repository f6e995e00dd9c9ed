#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "rocketmq/source/held.hpp"
#include "rocketmq/source/loop.hpp"

namespace lazaret::rocketmq {

/// Owns the batches. It keeps each message invisible until it has a fate, and then tells the broker.
/// Whatever goes wrong here ends in a lease that lapses, and so in a repeat, never in a loss.
class Leases {
 public:
  Leases(Loop& loop, Duration invisible) : loop_(loop), invisible_(invisible) {}

  /// Takes a batch whose records are parked, and were invisible from `since` for at least the usual time.
  void add(const std::shared_ptr<Batch>& batch, Time since);

  /// Every change of stage goes through here. `to_ack` and `over` need nothing more.
  void move(Held& held, Held::Stage stage);
  void set_lent(Held& held, bool lent);
  void charge(Batch& batch, std::size_t bytes);

  /// For a record that is `returning`: the broker lends it again at `due`.
  void give_back(Held& held, Time due);

  /// Sends the acknowledgements and renewals that are due. Returns when it next has work.
  Time flush();

  /// Whether the brokers know of everything that is done. If not, the next flush tells them.
  [[nodiscard]] bool hurry();

  [[nodiscard]] std::size_t count(Held::Stage stage) const { return counts_.at(std::to_underlying(stage)); }
  [[nodiscard]] std::size_t unsettled() const { return held_ - count(Held::Stage::over); }
  [[nodiscard]] std::size_t trials() const { return trials_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  template <class Each>
  void for_each(const Each& each) const {
    for (const auto& [address, batch] : batches_) {
      for (Held& held : batch->records) each(held);
    }
  }

 private:
  void unclaim(Batch& batch);
  void queue_acks(Batch& batch);
  void send_acks(Station& station, bool partial);
  void on_acked(Station& station, const std::vector<Held*>& records, Result<Frame> reply);
  void renew(Batch& batch);
  void renew(Held& held);

  Loop& loop_;
  Duration invisible_;
  std::unordered_map<const Batch*, std::shared_ptr<Batch>> batches_;
  std::vector<const Batch*> finished_;  ///< Freed at the next flush, when nobody is going through their records.
  std::vector<std::shared_ptr<Batch>> with_acks_;
  std::array<std::size_t, std::to_underlying(Held::Stage::over) + 1> counts_{};
  std::size_t held_ = 0;
  std::size_t trials_ = 0;
  std::size_t bytes_ = 0;
  std::size_t renewals_ = 0;
  Time next_round_{};
  bool hurried_ = false;
};

}  // namespace lazaret::rocketmq
