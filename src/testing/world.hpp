#pragma once

#include <functional>
#include <map>
#include <random>

#include "lazaret/testing.hpp"

namespace lazaret::testing {

/// Simulated time, chance, and the record of what happened.
class World {
 public:
  World(Options of_consumers, const Setup& of_simulation)
      : options(std::move(of_consumers)), setup(of_simulation), random_(setup.seed) {}

  [[nodiscard]] Time now() const { return now_; }

  /// Things that are due at the same time happen in the order in which they were planned.
  void at(Time time, std::function<void()> action) { agenda_.emplace(std::max(time, now_), std::move(action)); }
  void after(Duration delay, std::function<void()> action) { at(now_ + delay, std::move(action)); }

  void run_until(Time end) {
    while (!agenda_.empty() && agenda_.begin()->first <= end) {
      auto next = agenda_.extract(agenda_.begin());
      now_ = next.key();
      next.mapped()();
    }
    now_ = end;
  }

  // Not the standard distributions, whose results differ between libraries.
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  bool chance(double probability) {
    return probability > 0 && static_cast<double>(random_() >> 11U) * 0x1p-53 < probability;
  }
  Duration up_to(Duration limit) { return Duration(static_cast<Duration::rep>(below(limit.count() + 1))); }
  Duration network_delay() { return Duration(100) + up_to(std::chrono::milliseconds(chance(0.05) ? 50 : 2)); }

  /// Records may be delayed from now on for this long, and for the time that it takes to recover.
  void excuse(Duration duration = {}) {
    const Time to = now_ + duration + std::chrono::seconds(5);
    if (!trace.excused.empty() && trace.excused.back().to >= now_) {
      trace.excused.back().to = std::max(trace.excused.back().to, to);
    } else {
      trace.excused.push_back({.from = now_, .to = to});
    }
  }

  const Options options;
  Setup setup;
  Trace trace;
  std::size_t calls = 0;

 private:
  Time now_{std::chrono::hours(500'000)};
  std::multimap<Time, std::function<void()>> agenda_;
  std::mt19937_64 random_;
};

}  // namespace lazaret::testing
