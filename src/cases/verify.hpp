#pragma once

#include "cases/display.hpp"
#include "cases/plan.hpp"
#include "cases/processed.hpp"

namespace lazaret::cases {

struct Verification {
  struct Problem {
    std::string id;
    Blob business_key;
    std::string verdict;
    std::string reason{};
  };

  std::string plan;
  PlanState state = PlanState::planned;
  bool verified = false;  ///< Every case was handled, once.
  std::int64_t cases = 0;
  std::int64_t handled = 0;
  std::int64_t failed = 0;
  std::int64_t sent = 0;     ///< With no proof either way.
  std::int64_t missing = 0;  ///< Sent, and not among the team's keys.
  std::int64_t doubled = 0;  ///< Among those keys more often than among the plan's cases.
  std::int64_t pending = 0;
  std::int64_t skipped = 0;
  std::int64_t confirmed = 0;       ///< Those of `handled` that the team's keys have only now shown to be.
  std::vector<Problem> problems{};  ///< The first few of each kind.
};

/// Says what became of each case of a plan. A Lazaret consumer's receipt proves handling, and so does a business key
/// among `processed`. If the desk says to execute, cases that those keys confirm become `handled`.
[[nodiscard]] Result<Verification> verify_plan(const Desk& desk, const std::string& id, const ProcessedKeys* processed,
                                               const Display& display);

/// Collects until no case of the plan is without a verdict, or the time is up.
[[nodiscard]] Result<> await_plan(const Desk& desk, const std::string& id, Duration wait);

}  // namespace lazaret::cases
