#pragma once

#include "clock/clock.hpp"
#include "watch/tracker.hpp"

namespace lazaret::watch {

/// The first record of a range, if it has one.
[[nodiscard]] Head read_head(broker::Cluster& cluster, const broker::TopicPartition& where, broker::OffsetRange range);

/// Surveys groups again and again. It joins none, and commits nothing.
class Watcher {
 public:
  Watcher(broker::Cluster& cluster, Scope scope, HaltOf halt_of, Duration window)
      : cluster_(cluster), scope_(std::move(scope)), halt_of_(std::move(halt_of)), window_(window), tracker_(window) {}

  /// One survey, then a bounded time of reading the records that commits stand before.
  [[nodiscard]] Result<> pass();

  /// Makes passes for one window, or only one if nothing lags. Fails if a group of the scope cannot be seen.
  [[nodiscard]] Result<> watch_window(const std::function<void(Duration watched)>& after_each);

  [[nodiscard]] std::vector<Reading> readings() const { return tracker_.readings(); }
  [[nodiscard]] const std::vector<Error>& troubles() const { return troubles_; }

 private:
  broker::Cluster& cluster_;
  Scope scope_;
  HaltOf halt_of_;
  Duration window_;
  Tracker tracker_;
  std::vector<Error> troubles_;
  Time surveyed_at_{};
  Clock clock_;
};

}  // namespace lazaret::watch
