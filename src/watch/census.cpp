#include "watch/census.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cases/tally.hpp"

namespace lazaret::watch {
namespace {

/// Reasons that quote their records can make every failure a cause of its own.
constexpr std::size_t kCausesToldApart = 10;

/// Older ones are not news to a process that has just started.
constexpr auto kCauseIsNewFor = std::chrono::hours(24);

struct OpenCause {
  std::string id{};
  std::string error_class{};
  std::int64_t count = 0;
  Time first = Time::max();
  Time last{};
};

void add_cause_alerts(const std::string& group, const std::string& topic, std::vector<OpenCause> causes,
                      const AlertBook& book, Time now, std::vector<Alert>& alerts) {
  const auto whose = fmt::format("{}{}", group.empty() ? "" : fmt::format("group {} on ", group), topic);
  const auto alert_for = [&](const OpenCause& cause) {
    return Alert{.kind = "new-cause",
                 .group = group,
                 .topic = topic,
                 .cause = cause.id,
                 .summary = fmt::format("{}: {} open case(s) of a new cause, of class {}", whose, cause.count,
                                        cause.error_class),
                 .action = "lazaret cases --cause " + cause.id};
  };
  std::erase_if(causes, [&](const OpenCause& cause) {
    return now - cause.last > kCauseIsNewFor && !book.is_firing(alert_for(cause));
  });
  // Those that were told of keep their places.
  std::ranges::sort(causes, {}, &OpenCause::first);
  std::ranges::stable_partition(causes, [&](const OpenCause& cause) { return book.is_firing(alert_for(cause)); });
  for (const OpenCause& cause : causes | std::views::take(kCausesToldApart)) alerts.push_back(alert_for(cause));
  if (causes.size() <= kCausesToldApart) return;
  alerts.push_back({.kind = "many-causes",
                    .group = group,
                    .topic = topic,
                    .summary = fmt::format("{}: {} more new causes", whose, causes.size() - kCausesToldApart),
                    .action = "lazaret causes"});
}

}  // namespace

Result<Census> take_census(const cases::Desk& desk, Time now) {
  Census census;
  const std::string cluster = desk.cluster->id();
  // A dead letter that names no origin counts under its own topic.
  constexpr std::string_view kWhose =
      "c.consumer_group, CASE WHEN c.origin_topic = '' THEN s.topic ELSE c.origin_topic END";
  LAZARET_ASSIGN(
      census.cases,
      sql::query<Census::Cases>(
          desk.db(),
          fmt::format("SELECT {}, {}, c.error_class, {}, count(*), count(*) FILTER (WHERE c.last_failure >= "
                      "$2), min(c.first_failure), max(c.last_failure) "
                      "FROM cases c JOIN sources s ON s.id = c.source WHERE s.cluster = $1 GROUP BY 1, 2, 3, 4, 5",
                      kWhose, cases::unindexed(desk, "c.cause"), cases::unindexed(desk, "c.state")),
          {cluster, Time(now - kSurgeWindow)}));
  LAZARET_ASSIGN(census.redrives,
                 sql::query<Census::Redrives>(
                     desk.db(),
                     fmt::format("SELECT {}, d.outcome, CAST(CASE WHEN d.revision > 0 THEN 1 ELSE 0 END AS BIGINT), "
                                 "count(*) FROM deliveries d JOIN cases c ON c.seq = d.case_seq "
                                 "JOIN sources s ON s.id = c.source WHERE s.cluster = $1 AND d.outcome IN ('sent', "
                                 "'handled', 'failed') GROUP BY 1, 2, 3, 4",
                                 kWhose),
                     {cluster}));
  return census;
}

std::vector<Alert> case_alerts(const Census& census, std::int64_t surge, const AlertBook& book, Time now) {
  struct Trouble {
    std::int64_t recent = 0;
    std::map<std::string, OpenCause> causes{};
  };
  std::map<std::pair<std::string, std::string>, Trouble> troubles;
  for (const Census::Cases& each : census.cases) {
    Trouble& trouble = troubles[{each.group, each.topic}];
    trouble.recent += each.recent;
    if (!is_unresolved(each.state)) continue;
    OpenCause& cause = trouble.causes[each.cause];
    cause = {.id = each.cause,
             .error_class = each.error_class,
             .count = cause.count + each.count,
             .first = std::min(cause.first, each.first_failure),
             .last = std::max(cause.last, each.last_failure)};
  }
  std::vector<Alert> alerts;
  for (const auto& [subject, trouble] : troubles) {
    const auto& [group, topic] = subject;
    add_cause_alerts(group, topic, trouble.causes | std::views::values | std::ranges::to<std::vector>(), book, now,
                     alerts);
    if (trouble.recent < surge) continue;
    alerts.push_back({.kind = "surge",
                      .group = group,
                      .topic = topic,
                      .summary = fmt::format("{} records of {} became cases in {} minutes", trouble.recent, topic,
                                             kSurgeWindow.count()),
                      .action = "lazaret causes --since 1h"});
  }
  return alerts;
}

}  // namespace lazaret::watch
