#pragma once

#include "cases/desk.hpp"

// A plan is a frozen list of cases and where each goes. Nothing is sent without one.

namespace lazaret::cases {

enum class PlanState : std::uint8_t {
  planned,
  running,
  interrupted,  ///< Stored as running, and its executor is gone.
  paused,
  stopped,  ///< By itself: records failed again, or could not be written.
  cancelled,
  done,
  queued,  ///< Stored as running, and it waits for a server.
};

[[nodiscard]] std::string_view name(PlanState state);
bool parse_name(std::string_view text, PlanState& state);

/// A row of `plans`.
struct Plan {
  std::string id{};
  PlanState state = PlanState::planned;
  std::string cluster{};
  Time made_at{};
  std::string person{};
  std::string selection{};
  std::int64_t cases = 0;
  std::string executor{};
  std::string note{};  ///< Why it is in its state.
};

/// A row of `routes`: where a plan sends the cases that have a source, an origin topic and a group in common.
struct Route {
  std::string plan{};
  std::int64_t source = 0;
  std::string origin_topic{};
  std::string consumer_group{};
  std::string destination{};
  std::int64_t group_only = 0;  ///< 1 if only the group reads the destination, and it writes receipts there.
  std::int64_t cases = 0;

  [[nodiscard]] bool takes(const Case& head) const {
    return head.source == source && head.origin_topic == origin_topic && head.consumer_group == consumer_group;
  }
};

struct PlanStatus {
  std::string plan;
  PlanState state = PlanState::planned;
  std::string note{};
  std::int64_t cases = 0;
  std::int64_t pending = 0;
  std::int64_t sent = 0;  ///< With no verdict yet.
  std::int64_t handled = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;
  std::string selection{};
  Time planned_at{};
  std::string planned_by{};
  std::string executed_by{};
  std::string approved_by{};
};

[[nodiscard]] Result<Plan> find_plan(const Desk& desk, const std::string& id);
[[nodiscard]] Result<std::vector<Route>> routes_of(const Desk& desk, const Plan& plan);
[[nodiscard]] Result<PlanStatus> plan_status(const Desk& desk, const std::string& id);

/// Oldest first.
[[nodiscard]] Result<std::vector<PlanStatus>> list_plans(const Desk& desk);

/// Newest first, from the one after `after` if that is given.
[[nodiscard]] Result<std::vector<PlanStatus>> page_of_plans(const Desk& desk, const std::string& after,
                                                            std::int64_t limit);

/// Those that were begun and not finished, or that wait for an approval or have one. Newest first.
[[nodiscard]] Result<std::vector<PlanStatus>> unfinished_plans(const Desk& desk, std::int64_t limit);

/// A lock that dies with its process. That of a plan's id is the right to execute it. Null while somebody else has it.
[[nodiscard]] Result<sql::Lock> lock_named(const Desk& desk, const std::string& id);

/// Puts back the cases that were taken and not acknowledged. Needs a transaction, and the plan's lock.
[[nodiscard]] Result<> release_unacknowledged(const Desk& desk, const std::string& id);

/// Pauses or cancels. An executor stops before its next batch.
[[nodiscard]] Result<PlanStatus> halt_plan(const Desk& desk, const std::string& id, PlanState state);

}  // namespace lazaret::cases
