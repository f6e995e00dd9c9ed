#include "cases/tally.hpp"

#include <fmt/format.h>

namespace lazaret::cases {

StateCounts no_cases() {
  StateCounts counts;
  for (const auto state : kStateNames) counts[state] = 0;
  return counts;
}

Result<StateCounts> count_states(const Desk& desk, Filter filter) {
  filter.states.clear();
  for (const auto state : kStateNames) parse_name(state, filter.states.emplace_back());
  LAZARET_ASSIGN(const auto selection, select_cases(desk, filter));
  StateCounts counts = no_cases();
  LAZARET_TRY(desk.db().run(
      fmt::format("SELECT c.state, count(*) FROM cases c WHERE {} GROUP BY 1", selection.condition), selection.params(),
      [&](const sql::Row& row) { counts.at(row.bytes(0).value_or("")) = row.integer(1); }));
  return counts;
}

Trend Trend::over(Duration span, Time now) {
  constexpr int kBuckets = 24;
  const Duration step = std::chrono::ceil<std::chrono::seconds>(span / kBuckets);
  // On round times, so that the buckets stand still from one look to the next.
  const Time last = now - now.time_since_epoch() % step;
  return {.start = last - (kBuckets - 1) * step, .step = step, .counts = std::vector<std::int64_t>(kBuckets)};
}

}  // namespace lazaret::cases
