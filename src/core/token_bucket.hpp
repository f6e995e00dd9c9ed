#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "lazaret/record.hpp"

namespace lazaret::core {

/// A rate limit. It saves up at most a twentieth of a second, so that work goes out evenly and not in bursts.
class TokenBucket {
 public:
  explicit TokenBucket(double per_second) : rate_(per_second) {}

  void set_rate(double per_second) { rate_ = per_second; }

  /// How many may start now.
  [[nodiscard]] std::size_t available(Time now) {
    if (now > filled_at_) {
      const double seconds = std::chrono::duration<double>(now - filled_at_).count();
      tokens_ = std::min(tokens_ + (seconds * rate_), std::clamp(rate_ * kBurstSeconds, 1.0, kMaxTokens));
      filled_at_ = now;
    }
    return static_cast<std::size_t>(std::max(tokens_, 0.0));
  }

  void spend(std::size_t count) { tokens_ -= static_cast<double>(count); }

  [[nodiscard]] bool take(Time now) {
    if (available(now) == 0) return false;
    spend(1);
    return true;
  }

  /// When the next one may start.
  [[nodiscard]] Time next() const {
    if (tokens_ >= 1) return filled_at_;
    return filled_at_ + std::chrono::ceil<Duration>(std::chrono::duration<double>((1 - tokens_) / rate_));
  }

 private:
  static constexpr double kBurstSeconds = 0.05;
  static constexpr double kMaxTokens = 1e9;

  double rate_;
  double tokens_ = 0;
  Time filled_at_{};
};

}  // namespace lazaret::core
