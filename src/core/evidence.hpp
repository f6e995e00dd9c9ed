#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/history.hpp"
#include "core/lane.hpp"

namespace lazaret::core {

/// Tells a bad record from a bad world, by how about the last thousand keys have fared.
class Evidence {
 public:
  /// How the lane's latest record did at its first attempt. One that waits behind a failure counts as failed.
  void first_attempt(Lane lane, bool failed) { slot(lane) = tag(lane) | (failed ? kFailed : 0); }

  void success(Time started) { last_success_ = std::max(last_success_, started); }

  /// Records that come from another process carry times of its clock, which earlier successes cannot be compared with.
  void forget_successes() { last_success_ = Time::min(); }

  /// Whether a call that started at or after `time` has succeeded.
  [[nodiscard]] bool success_since(Time time) const { return last_success_ >= time; }

  /// The chance that a healthy record of another key fails an attempt. With nothing known, it is a half.
  [[nodiscard]] double failure_rate(Lane except) const {
    double keys = 0;
    double failed = 0;
    for (const std::uint32_t seen : lanes_) {
      if (seen == 0 || (seen & ~kFailed) == tag(except)) continue;
      keys += 1;
      failed += seen & kFailed;
    }
    return (failed + 1) / (keys + 2);
  }

  /// Whether bad luck cannot explain this many failures.
  [[nodiscard]] bool convicts(Lane lane, const History& history) const {
    constexpr double kDoubt = 1e-9;
    return success_since(history.first_failure) && std::pow(failure_rate(lane), history.attempts) < kDoubt;
  }

 private:
  static constexpr std::uint32_t kFailed = 1;
  static constexpr std::uint32_t kUsed = 2;

  static std::uint32_t tag(Lane lane) { return (static_cast<std::uint32_t>(lane >> 32U) & ~kFailed) | kUsed; }
  std::uint32_t& slot(Lane lane) { return lanes_[lane % lanes_.size()]; }

  // Direct-mapped: a newer key evicts an older one, and a healthy record costs one store.
  std::array<std::uint32_t, 1024> lanes_{};
  Time last_success_ = Time::min();
};

}  // namespace lazaret::core
