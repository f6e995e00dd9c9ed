#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "broker/source.hpp"
#include "core/breaker.hpp"
#include "core/policy.hpp"
#include "core/scheduler.hpp"
#include "core/suspects.hpp"
#include "runtime/active_run.hpp"

namespace lazaret::runtime {

/// Turns verdicts into fates: it weighs each against the breaker, the evidence and the policy, and tells the source.
class Judge {
 public:
  Judge(const Options& options, broker::Source& source, core::Scheduler& scheduler, core::Notices& notices,
        std::uint64_t seed);

  void succeeded(core::Delivery& delivery, const ActiveRun& run, Time now);
  void failed(core::Delivery& delivery, Failure failure, const ActiveRun& run, Time now);

  /// Quarantines a record that may not be tried again, as after a death or under a lower cap. Returns whether it did.
  [[nodiscard]] bool refuse(core::Delivery& delivery, Time now);

  /// Takes a record that must run alone. It stays out of the scheduler, and so holds its lane.
  void detain(core::Delivery& delivery, Time now);

  /// Returns due quick retries to the scheduler, and moves suspects on.
  void tick(Time now);

  /// When `tick` next has work.
  [[nodiscard]] Time next() const { return std::min(quick_.empty() ? Time::max() : quick_.top().due, suspects.next()); }

  /// The records that it holds.
  [[nodiscard]] std::size_t holding() const { return quick_.size() + suspects.size(); }

  void report(Status& status) const;

  core::Policy policy;
  core::Evidence evidence;
  core::Breaker breaker;
  core::Suspects suspects;

 private:
  Attempts& tally(const core::Delivery& delivery);
  void follow(core::Delivery& delivery, core::Route route, Time now);
  void wait(core::Delivery& delivery, Time due);
  void quarantine(core::Delivery& delivery, std::string why, Time now);

  struct Quick {
    Time due;
    std::uint64_t sequence;
    core::Delivery* delivery;

    bool operator>(const Quick& other) const { return std::tie(due, sequence) > std::tie(other.due, other.sequence); }
  };

  broker::Source& source_;
  core::Scheduler& scheduler_;
  core::Notices& notices_;
  std::priority_queue<Quick, std::vector<Quick>, std::greater<>> quick_;
  Status counts_;
  Time next_delay_sample_{};
};

}  // namespace lazaret::runtime
