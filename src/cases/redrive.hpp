#pragma once

#include <stop_token>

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

/// Leaves a plan, in the name of a person who is signed in, for any server of the store to send.
[[nodiscard]] Result<PlanStatus> queue_plan(const Desk& desk, const std::string& id, const Pace& pace);

/// The cluster's plans that were left for a server, and that none is sending.
[[nodiscard]] Result<std::vector<std::string>> queued_plans(const Desk& desk);

/// Sends one of those, unless another server was quicker. After `stop` it is queued again.
[[nodiscard]] Result<> execute_queued(Desk desk, const std::string& id, const std::stop_token& stop);

}  // namespace lazaret::cases
