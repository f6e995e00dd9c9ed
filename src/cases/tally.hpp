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

  /// The bucket of a case, in SQL. Negative before the start.
  [[nodiscard]] std::string bucket_of_case() const;
  void add(std::int64_t bucket, std::int64_t cases);
};

/// Adds the cases to the buckets of `trend`.
[[nodiscard]] Result<Trend> count_trend(const Desk& desk, const Filter& filter, Trend trend);

/// For the GROUP BY of a pass over all cases. SQLite would follow the column's index, and so read each page of the
/// table again for every value that is on it.
[[nodiscard]] std::string unindexed(const Desk& desk, std::string_view column);

/// For each cause, in the buckets of `blank`.
struct Trends {
  Trend blank;
  std::map<std::string, Trend> by_cause{};
};

}  // namespace lazaret::cases
