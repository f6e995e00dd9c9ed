#pragma once

#include "cases/display.hpp"
#include "cases/filter.hpp"
#include "cases/plan.hpp"

namespace lazaret::cases {

struct PlanRequest {
  Filter filter{};
  bool again = false;      ///< Also take cases that were sent or handled.
  bool to_origin = false;  ///< Write to the original topic even where the group runs Lazaret.
  std::string to_topic{};  ///< Write to this topic instead.
};

/// What a person sees before anything is sent.
struct DryRun {
  struct Destination {
    std::int64_t cases = 0;
    std::string topic;
    std::string group;  ///< The one that failed.
    std::string readers{};
    std::vector<std::string> other_groups{};  ///< Those that will get the records too.
  };
  struct KeyCount {
    Blob key;
    std::int64_t cases = 0;
  };

  std::string plan;
  PlanState state = PlanState::planned;
  std::string cluster;
  std::string selection;
  std::int64_t cases = 0;  ///< Those that are still to be sent, as is all that follows.
  std::int64_t fixed = 0;
  std::int64_t keys = 0;
  std::vector<Destination> destinations{};
  std::vector<KeyCount> top_keys{};
  std::vector<Difference> diffs{};
  std::vector<std::string> warnings{};
};

/// Freezes the selected cases, at their present revisions, into a new plan. Sends nothing. Gives the plan's id.
[[nodiscard]] Result<std::string> make_plan(const Desk& desk, const PlanRequest& request);

/// `window` is how long handlers remember what they have seen.
[[nodiscard]] Result<DryRun> dry_run(const Desk& desk, const std::string& plan_id, const Display& display,
                                     Duration window);

}  // namespace lazaret::cases
