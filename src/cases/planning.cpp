// Making a plan.

#include <fmt/format.h>

#include <algorithm>

#include "cases/dry_run.hpp"
#include "cases/ownership.hpp"
#include "cases/pages.hpp"
#include "format/bytes.hpp"

namespace lazaret::cases {
namespace {

/// A dry run of a million cases is a million rows, and what it showed goes stale.
constexpr auto kPlanLife = std::chrono::days(7);

Result<> choose_destination(const Desk& desk, const PlanRequest& request, std::span<const Source> sources,
                            Route& route) {
  route.destination = request.to_topic.empty() ? route.origin_topic : request.to_topic;
  if (route.destination.empty()) {
    return fail(
        fmt::format("{} of these cases do not say which topic they came from; name one with --to-topic", route.cases),
        Error::Kind::usage);
  }
  if (route.destination == std::ranges::find(sources, route.source, &Source::id)->topic) {
    return fail(fmt::format("{} is the dead-letter topic that these cases came from, so they would only come back; "
                            "name another with --to-topic",
                            route.destination),
                Error::Kind::usage);
  }
  LAZARET_ASSIGN(const auto topic, desk.cluster->topic(route.destination));
  if (request.to_origin || !request.to_topic.empty() || route.consumer_group.empty()) return {};
  LAZARET_ASSIGN(const auto own, desk.routing->group_topic(topic, route.consumer_group));
  route.group_only = own ? 1 : 0;
  route.destination = own.value_or(route.destination);
  return {};
}

/// `skip` records offsets whose bytes could not be read, and a share group may write no bytes. Such a case would be
/// sent as a tombstone.
Result<> leave_out_unreadable(const Desk& desk, Selection& selection) {
  selection.values.emplace_back(sql::Param::Type::blob, ":lazaret-unreadable=");
  const auto unreadable = fmt::format(
      "(c.record_key IS NULL AND c.revision = 0 AND EXISTS (SELECT 1 FROM bodies b WHERE b.case_seq = c.seq AND "
      "b.value IS NULL AND (c.format = 'share-group' OR {})))",
      desk.db().contains("b.headers", fmt::format("${}", selection.values.size())));
  LAZARET_ASSIGN(const auto count, count_cases(desk, {.condition = selection.condition + " AND " + unreadable,
                                                      .values = selection.values}));
  if (count == 0) {
    selection.values.pop_back();
    return {};
  }
  desk.log(
      LogLevel::warning,
      fmt::format("leaving out {} whose record's bytes were never kept; `fix --value-file` gives one a value", count));
  selection.condition += " AND NOT " + unreadable;
  return {};
}

Result<> forget_stale_plans(const Desk& desk) {
  const std::string stale = "(SELECT id FROM plans WHERE state = 'planned' AND made_at < $1)";
  for (const char* rows : {"deliveries WHERE plan", "routes WHERE plan", "approvals WHERE plan", "plans WHERE id"}) {
    LAZARET_TRY(desk.db().run(fmt::format("DELETE FROM {} IN {}", rows, stale), {present() - kPlanLife}));
  }
  return {};
}

/// Each key's cases are in one partition, so this order is each key's offset order.
Result<> freeze(const Desk& desk, const Selection& selection, Plan& plan, std::span<const Route> routes) {
  LAZARET_TRY(forget_stale_plans(desk));
  LAZARET_ASSIGN(plan.cases,
                 desk.db().run(fmt::format("INSERT INTO deliveries ({}) SELECT '{}', seq, row_number() OVER (ORDER BY "
                                           "origin_topic, origin_partition, origin_offset, seq), "
                                           "revision, state, plan, 'pending', 0 FROM cases c WHERE {}",
                                           sql::columns<Delivery>(), plan.id, selection.condition),
                               selection.params()));
  std::int64_t routed = 0;
  for (const Route& route : routes) {
    LAZARET_TRY(sql::insert(desk.db(), "routes", route));
    routed += route.cases;
  }
  if (routed != plan.cases) return fail("the selected cases changed while the plan was being made; run it again");
  LAZARET_TRY(sql::insert(desk.db(), "plans", plan));
  return {};
}

}  // namespace

Result<std::string> make_plan(const Desk& desk, const PlanRequest& request) {
  using enum State;
  LAZARET_TRY(need_cluster(desk, "a redrive"));
  const auto states = request.again ? std::vector{open, fixed, sent, handled} : std::vector{open, fixed};
  LAZARET_ASSIGN(
      auto selection,
      select_for_change(desk, request.filter, request.again ? "redrive" : "without --again, redrive", states, states));
  LAZARET_TRY(leave_out_unreadable(desk, selection));
  constexpr std::size_t kPlanIdLength = 10;
  Plan plan{.id = "p-" + random_id().substr(0, kPlanIdLength),
            .cluster = desk.cluster->id(),
            .made_at = present(),
            .person = desk.person,
            .selection = describe(request.filter)};
  format::make_text(plan.person);

  LAZARET_ASSIGN(auto routes, sql::query<Route>(desk.db(),
                                                fmt::format("SELECT '{}', source, origin_topic, consumer_group, '', 0, "
                                                            "count(*) FROM cases c WHERE {} GROUP BY 2, 3, 4",
                                                            plan.id, selection.condition),
                                                selection.params()));
  if (routes.empty())
    return fail("no case that could be redriven matches; see `lazaret cases`", Error::Kind::not_found);
  LAZARET_ASSIGN(const auto sources, all_sources(desk));
  for (Route& route : routes) {
    LAZARET_TRY(need_ownership(desk, route.source));
    LAZARET_TRY(choose_destination(desk, request, sources, route));
  }
  LAZARET_TRY(desk.db().exclusively([&] { return freeze(desk, selection, plan, routes); }));
  LAZARET_TRY(note_growth(desk, "deliveries", plan.cases));
  return plan.id;
}

}  // namespace lazaret::cases
