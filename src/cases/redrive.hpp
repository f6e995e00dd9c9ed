#pragma once

#include "cases/plan.hpp"

namespace lazaret::cases {

struct Pace {
  double rate = 100;                         ///< Records a second, at most.
  std::int64_t first = 5;                    ///< Sent ahead of the rest. If any of them fails again, the plan stops.
  std::int64_t max_failures = 10;            ///< After those, it stops when more than this many have failed again.
  Duration wait = std::chrono::seconds(10);  ///< For verdicts on the first few, and on the last.
};

/// Sends what a plan has not sent yet. Only one caller executes a plan at a time; another is refused.
[[nodiscard]] Result<PlanStatus> execute_plan(const Desk& desk, const std::string& id, const Pace& pace);

}  // namespace lazaret::cases
