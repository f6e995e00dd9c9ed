#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/delivery.hpp"
#include "core/notices.hpp"
#include "core/token_bucket.hpp"
#include "lazaret/status.hpp"

namespace lazaret::core {

/// Decides how many records may start: all, a few probes during an outage, a growing number after it, or none.
class Breaker {
 public:
  Breaker(std::optional<double> pause_above, Notices& notices) : pause_above_(pause_above), notices_(notices) {}

  [[nodiscard]] Flow flow() const { return flow_; }
  [[nodiscard]] const std::string& why() const { return why_; }

  void succeeded() {
    failing_.clear();
    if (rejected_count_ > 0) note_outcome(false);
    ++outcomes_;
  }

  void first_attempt_failed(const Delivery& delivery, const Failure& failure, Time now);
  void rejected(const Failure& failure, Time now);
  void handler_down(const Failure& failure, Time now);
  void probe_succeeded(const Delivery& probe, Time now);

  /// How many records may start now. Report those that do to `started`.
  [[nodiscard]] std::size_t allowance(Time now);
  void started(std::size_t count) {
    if (flow_ != Flow::normal) bucket_.spend(count);
  }

  /// How far ahead the next probe should be, among this many lanes: twice as far each time, then from the start again.
  [[nodiscard]] std::size_t probe_distance(std::size_t lanes);

  /// When `allowance` will be above 0 again, if it is 0 now.
  [[nodiscard]] Time next(Time now) const;

 private:
  static constexpr std::size_t kWindow = 1000;

  void open(std::string why, Time now);
  void note_outcome(bool rejected);

  std::optional<double> pause_above_;
  Notices& notices_;
  Flow flow_ = Flow::normal;
  std::string why_;
  Time since_{};
  TokenBucket bucket_{1};

  std::vector<Lane> failing_;  ///< Distinct lanes whose first attempts failed since the last success.
  std::uint64_t amnesty_ = 0;  ///< Records that arrived before this one are known not to mean an outage.
  std::size_t distance_ = 0;

  std::bitset<kWindow> rejected_;  ///< Which of the latest outcomes were rejections.
  std::size_t rejected_count_ = 0;
  std::size_t outcomes_ = 0;
};

}  // namespace lazaret::core
