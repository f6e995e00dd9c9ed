#include "cases/tally.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/fields.hpp"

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

std::string Trend::bucket_of_case() const {
  return fmt::format("CASE WHEN last_failure < {0} THEN -1 ELSE (last_failure - {0}) / {1} END",
                     format::epoch_ms(start), step / std::chrono::milliseconds(1));
}

void Trend::add(std::int64_t bucket, std::int64_t cases) {
  // A consumer's clock may be ahead of ours.
  if (bucket >= 0) counts.at(std::min(bucket, std::ssize(counts) - 1)) += cases;
}

Result<Trend> count_trend(const Desk& desk, const Filter& filter, Trend trend) {
  LAZARET_ASSIGN(const auto selection, select_cases(desk, filter));
  LAZARET_TRY(desk.db().run(
      fmt::format("SELECT {}, count(*) FROM cases c WHERE {} GROUP BY 1", trend.bucket_of_case(), selection.condition),
      selection.params(), [&](const sql::Row& row) { trend.add(row.integer(0), row.integer(1)); }));
  return trend;
}

std::string unindexed(const Desk& desk, std::string_view column) {
  return fmt::format("{}{}", desk.db().choose("+", ""), column);
}

}  // namespace lazaret::cases
