#pragma once

#include <chrono>

#include "lazaret/record.hpp"

namespace lazaret {

/// The time of day, for what is stored or shown.
[[nodiscard]] inline Time now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

/// The time of day at its start, plus the steady time since. So setting the system's clock neither hurries a retry, nor
/// ages a record, nor makes a partition look stuck.
class Clock {
 public:
  [[nodiscard]] Time now() const {
    return began_ + std::chrono::floor<Duration>(std::chrono::steady_clock::now() - steady_began_);
  }

 private:
  Time began_ = lazaret::now();
  std::chrono::steady_clock::time_point steady_began_ = std::chrono::steady_clock::now();
};

}  // namespace lazaret
