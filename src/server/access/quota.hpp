#pragma once

#include <map>
#include <mutex>
#include <string>

#include "clock/clock.hpp"

namespace lazaret::access {

/// Lets each name act so many times in a period, all at once if it likes: a page makes its requests together.
class Quota {
 public:
  Quota(std::int64_t times, Duration period) : times_(times), period_(period) {}

  [[nodiscard]] bool take(const std::string& who) {
    const std::scoped_lock lock(mutex_);
    if (const Time time = clock_.now(); time >= ends_at_) {
      taken_.clear();
      ends_at_ = time + period_;
    }
    return ++taken_[who] <= times_;
  }

 private:
  std::int64_t times_;
  Duration period_;
  Clock clock_;
  std::mutex mutex_;
  Time ends_at_{};
  std::map<std::string, std::int64_t> taken_;
};

}  // namespace lazaret::access
