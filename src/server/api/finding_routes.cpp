// Causes, cases and the audit trail.

#include <algorithm>

#include "app/case_desk.hpp"
#include "app/case_views.hpp"
#include "cases/tally.hpp"
#include "server/api/memo.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {

struct RevisionView {
  std::int64_t revision = 0;
  Time at{};
  std::string person;
  std::string reason;
  std::string how;
};

namespace {

Result<app::Value> causes_with_trends(const cases::Desk& desk, const cases::Filter& filter, Duration span) {
  cases::Trends trends{.blank = cases::Trend::over(span, now())};
  LAZARET_ASSIGN(const auto causes, cases::find_causes(desk, filter, &trends));
  app::List all;
  for (const auto& cause : causes) {
    auto& fields = std::get<app::Object>(all.emplace_back(app::to_value(cause)).data);
    fields.push_back(field("trend", trends.by_cause.at(cause.id)));
  }
  return app::Value{std::move(all)};
}

Result<Reply> list_causes(Call& call) {
  LAZARET_ASSIGN(const auto window, window_of(call));
  LAZARET_ASSIGN(const auto filter, app::filter_of(call.settings()));
  const Duration span = *call.settings().duration("span");
  LAZARET_ASSIGN(const auto answer,
                 call.memo.get(*call.desk, call.command() + " causes " + call.settings().text("span"),
                               [=](const cases::Desk& desk) { return causes_with_trends(desk, filter, span); }));
  const auto& causes = std::get<app::List>(answer.value->data);
  return object({field("items", for_role(call, {window.of(causes)})), field("total", causes.size()),
                 window.next(std::ssize(causes)), field("as_of", answer.as_of), field("command", call.command())});
}

Result<Reply> list_cases(Call& call) {
  const app::Settings& settings = call.settings();
  LAZARET_ASSIGN(const auto filter, app::filter_of(settings));
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  const cases::Walk walk{
      .newest_first = settings.has("newest"), .after = settings.text("after"), .limit = *settings.integer("limit") + 1};
  std::vector<app::CaseRow> rows;
  LAZARET_TRY(
      app::list_cases(*call.desk, filter, walk, display, [&](const app::CaseRow& row) { rows.push_back(row); }));
  const auto next = cut_page(call, rows, &app::CaseRow::id);
  return object({field("items", for_role(call, app::to_value(rows))), next, field("command", call.command())});
}

Result<Reply> count_cases(Call& call) {
  LAZARET_ASSIGN(const auto filter, app::filter_of(call.settings()));
  LAZARET_ASSIGN(
      const auto answer,
      call.memo.get(*call.desk, call.command() + " counts", [=](const cases::Desk& desk) -> Result<app::Value> {
        LAZARET_ASSIGN(const auto counts, cases::count_states(desk, filter));
        std::int64_t total = 0;
        for (const auto& [state, count] : counts) {
          const bool wanted =
              filter.states.empty()
                  ? state != name(cases::State::purged)
                  : std::ranges::contains(filter.states, state, [](cases::State each) { return name(each); });
          total += wanted ? count : 0;
        }
        return object({field("total", total), field("states", counts)});
      }));
  auto fields = std::get<app::Object>(answer.value->data);
  fields.push_back(field("as_of", answer.as_of));
  return object(std::move(fields));
}

std::vector<app::CaseDetail::Event> timeline_of(const app::CaseRow& row,
                                                const std::vector<app::CaseDetail::Event>& history) {
  std::vector<app::CaseDetail::Event> events;
  if (row.timestamp) events.push_back({.at = *row.timestamp, .action = "produced", .detail = row.producer});
  if (row.first_failure != row.last_failure) events.push_back({.at = row.first_failure, .action = "first-failure"});
  events.push_back({.at = row.last_failure, .person = row.operator_, .action = "last-failure", .detail = row.why});
  events.append_range(history);
  std::ranges::stable_sort(events, {}, &app::CaseDetail::Event::at);
  return events;
}

Result<Reply> get_case(Call& call) {
  LAZARET_ASSIGN(auto display, app::display_of(call.settings()));
  display.decoder = nullptr;  // The value is not shown here.
  LAZARET_ASSIGN(auto dossier, cases::find_case(*call.desk, call.id));
  std::vector<RevisionView> revisions;
  revisions.reserve(dossier.revisions.size());
  for (const auto& each : dossier.revisions)
    revisions.push_back(
        {.revision = each.revision, .at = each.made_at, .person = each.person, .reason = each.reason, .how = each.how});
  LAZARET_ASSIGN(const auto shown, app::show_case(std::move(dossier), display));
  const auto& [row, detail] = shown;
  return object({field("case", for_role(call, app::to_value(row))), field("timeline", timeline_of(row, detail.history)),
                 field("revisions", revisions), field("redrives", detail.redrives), field("command", call.command())});
}

Result<Reply> list_audit(Call& call) {
  const app::Settings& settings = call.settings();
  LAZARET_ASSIGN(const auto entries, cases::find_audit(*call.desk, {.case_id = settings.text("case"),
                                                                    .person = settings.text("person"),
                                                                    .action = settings.text("action"),
                                                                    .since = settings.time("since"),
                                                                    .newest = *settings.integer("limit") + 1,
                                                                    .before = settings.text("after")}));
  auto rows = entries | std::views::reverse | std::views::transform(app::audit_row) | std::ranges::to<std::vector>();
  const auto next = cut_page(call, rows, &app::AuditRow::id);
  return object({field("items", rows), next, field("command", call.command())});
}

}  // namespace

std::vector<Route> finding_routes() {
  return {{"GET", "/causes", Role::viewer, list_causes, "causes", "FILTER +span +limit +after"},
          {"GET", "/cases", Role::viewer, list_cases, "cases", "FILTER newest +limit +after"},
          {"GET", "/counts", Role::viewer, count_cases, "cases", "FILTER"},
          {"GET", "/cases/{id}", Role::viewer, get_case, "show {id}"},
          {"GET", "/audit", Role::viewer, list_audit, "audit", "case person action since +limit +after"}};
}

}  // namespace lazaret::api
