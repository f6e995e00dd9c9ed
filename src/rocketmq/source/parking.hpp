#pragma once

#include <algorithm>
#include <map>
#include <memory>

#include "broker/source.hpp"
#include "rocketmq/source/held.hpp"

namespace lazaret::rocketmq {

/// Records in hand that wait for their time, and then for their level's rate.
class Parking {
 public:
  void add(std::shared_ptr<Held> held, Time due) {
    const std::uint32_t waits = std::min(held->history ? held->history->waits : 0, kLevels);
    levels_[waits].records.emplace(due, std::move(held));
  }

  /// Gives `start` those that may start.
  template <class Start>
  void release(broker::Borrower& borrower, Time now, const Start& start) {
    for (auto& [waits, level] : levels_) {
      while (level.next() <= now) {
        const auto later = borrower.delay_retry(waits);
        level.not_before = later.value_or(Time());
        if (later) break;
        start(*level.records.extract(level.records.begin()).mapped());
      }
    }
  }

  /// Gives `each` all of them, with their due times.
  template <class Each>
  void clear(const Each& each) {
    for (const auto& [waits, level] : std::exchange(levels_, {})) {
      for (const auto& [due, held] : level.records) each(*held, due);
    }
  }

  [[nodiscard]] Time next() const {
    Time next = Time::max();
    for (const auto& [waits, level] : levels_) next = std::min(next, level.next());
    return next;
  }

 private:
  static constexpr std::uint32_t kLevels = 64;

  struct Level {
    std::multimap<Time, std::shared_ptr<Held>> records;
    Time not_before;

    [[nodiscard]] Time next() const {
      return records.empty() ? Time::max() : std::max(not_before, records.begin()->first);
    }
  };

  std::map<std::uint32_t, Level> levels_;
};

}  // namespace lazaret::rocketmq
