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

Result<std::map<std::string, Trend>> find_trends(const Desk& desk, const Filter& filter, const Trend& blank) {
  LAZARET_ASSIGN(const auto selection, select_cases(desk, filter));
  const auto query = fmt::format(
      "SELECT c.cause, (c.last_failure - {0}) / {1}, count(*) FROM cases c WHERE {2} AND c.last_failure >= {0} GROUP "
      "BY 1, 2",
      format::epoch_ms(blank.start), blank.step / std::chrono::milliseconds(1), selection.condition);
  std::map<std::string, Trend> trends;
  LAZARET_TRY(desk.db().run(query, selection.params(), [&](const sql::Row& row) {
    auto& counts = trends.try_emplace(std::string(row.bytes(0).value_or("")), blank).first->second.counts;
    // A consumer's clock may be ahead of ours.
    counts.at(std::min(row.integer(1), std::ssize(counts) - 1)) += row.integer(2);
  }));
  return trends;
}

}  // namespace lazaret::cases
