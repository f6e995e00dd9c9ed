#pragma once

#include <algorithm>
#include <cstddef>

#include "lazaret/status.hpp"

namespace lazaret::rocketmq {

/// How many messages to hold for the handler: about what it finishes in a quarter of a second. Any more would be kept
/// from the group's other members, need renewing, and stay away for a whole lease after a crash.
class Window {
 public:
  explicit Window(std::size_t least) : least_(least) {}

  void finished() { ++current_; }

  /// A message that was lent before has come back, and may kill the process. Few should go down with it.
  void beware(Time now) { wary_until_ = now + std::chrono::seconds(1); }

  std::size_t size(Time now, Flow flow) {
    if (now >= next_) {
      // In an outage nothing finishes, but the probes have to get past a run of bad records.
      previous_ = flow == Flow::outage ? std::min(previous_ + kStep, kInOutage) : current_;
      current_ = 0;
      next_ = now + std::chrono::milliseconds(250);
    }
    const bool wary = now < wary_until_ && flow != Flow::outage;
    return std::max(least_, std::min(std::max(current_, previous_), wary ? kStep : kLargest));
  }

 private:
  static constexpr std::size_t kStep = 32;
  static constexpr std::size_t kInOutage = 2048;
  static constexpr std::size_t kLargest = 4096;

  std::size_t least_;
  std::size_t current_ = 0;
  std::size_t previous_ = 0;
  Time next_{};
  Time wary_until_{};
};

}  // namespace lazaret::rocketmq
