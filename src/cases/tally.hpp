#pragma once

#include <map>

#include "cases/filter.hpp"

// Selections as numbers. Each of these reads all that is selected.

namespace lazaret::cases {

/// How many are in each state, by its name. Every state is there.
using StateCounts = std::map<std::string_view, std::int64_t>;

[[nodiscard]] StateCounts no_cases();

/// Whatever states the filter asks for.
[[nodiscard]] Result<StateCounts> count_states(const Desk& desk, Filter filter);

/// Cases by the time of their last failure.
struct Trend {
  Time start{};
  Duration step{};
  std::vector<std::int64_t> counts{};

  /// Empty buckets that cover `span`, of which the last holds `now`.
  [[nodiscard]] static Trend over(Duration span, Time now);
};

/// For each cause, in the buckets of `blank`.
struct Trends {
  Trend blank;
  std::map<std::string, Trend> by_cause{};
};

}  // namespace lazaret::cases
