// Partitions, alerts and waiting records, and what frees them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/case_desk.hpp"
#include "app/isolation.hpp"
#include "app/lag.hpp"
#include "app/waiting.hpp"
#include "cases/tally.hpp"
#include "server/api/memo.hpp"
#include "server/api/overview.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {
namespace {

Result<app::Value> failures_of(const watch::Subscription& which, Duration span, const cases::Desk& desk) {
  const auto blank = cases::Trend::over(span, now());
  LAZARET_ASSIGN(const auto trend,
                 cases::count_trend(desk, {.topic = which.second, .group = which.first, .since = blank.start}, blank));
  return app::to_value(trend);
}

Result<Reply> get_series(Call& call) {
  const app::Settings& settings = call.settings();
  const Duration span = *settings.duration("span");
  const watch::Subscription which(settings.text("group"), settings.text("topic"));
  LAZARET_ASSIGN(const auto failures, call.memo.get(*call.desk, call.command() + " series " + settings.text("span"),
                                                    std::bind_front(failures_of, which, span)));
  return object({field("points", call.post().scene.history(which, now() - span)), field("failures", *failures.value)});
}

Result<Reply> list_partitions(Call& call) {
  const app::Settings& settings = call.settings();
  LAZARET_ASSIGN(const auto window, window_of(call));
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  const auto among = [&](std::string_view option, const std::string& value) {
    return !settings.has(option) || std::ranges::contains(settings.list(option), value);
  };
  const auto scene = call.post().scene.view();
  std::vector<watch::Reading> matching;
  for (const watch::Reading& each : *scene.readings) {
    if (among("group", each.seen.group) && among("topic", each.seen.where.topic) &&
        settings.integer("partition").value_or(each.seen.where.partition) == each.seen.where.partition)
      matching.push_back(each);
  }
  auto page = window.of(matching);
  // Without an offset no record is read, which in an outage would take long.
  if (!call.sees_payloads() || call.brokers_are_down()) {
    for (watch::Reading& each : page) each.head_offset.reset();
  }
  return object({field("items", app::lag_rows(*call.post().cluster, page, display)), window.next(std::ssize(matching)),
                 field("command", call.command())});
}

Result<Reply> list_alerts(Call& call) {
  LAZARET_ASSIGN(const auto window, window_of(call));
  auto alerts = call.post().board.firing();
  LAZARET_ASSIGN(const auto resolved, call.grounds.logbook.resolved(*call.desk, window.needed()));
  alerts.append_range(resolved);
  return object({field("items", window.of(alerts)), window.next(std::ssize(alerts))});
}

Result<Reply> isolate(Call& call) {
  const app::Context& context = call.context;
  LAZARET_ASSIGN(auto request, app::isolate_request(context));
  if (context.execute && request.wait && !call.settings().has("background"))
    return call.settings().refuse("wait", "it can outlast any connection, so it needs background");
  // Nothing can cut that check short, not even the server's end.
  if (request.confirm > std::chrono::minutes(1)) return call.settings().refuse("for", "it is at most 1m");
  const auto say = [&](std::string_view line) { context.log(LogLevel::info, line); };
  request.execute = false;
  LAZARET_ASSIGN(const auto preview, app::isolate(context, call.post().cluster, request, [&](std::string_view line) {
                   if (!context.execute) say(line);
                 }));
  const app::IsolateReport& plan = preview.report;
  if (!context.execute) return action_reply(call, plan);
  if (plan.records > 0) {
    LAZARET_TRY(cases::record_intent(
        *call.desk, "isolate", plan.records,
        fmt::format("group {}, {}[{}], offsets {} to {}", plan.group, plan.topic,
                    broker::spelled(plan.partition, plan.queue), plan.committed, plan.resume_at - 1)));
  }
  request.execute = true;
  request.keep_waiting = [&] {
    context.progress(preview.why_stop.empty() ? "waiting for the consumer" : "waiting for members", 0, 0);
    return !call.stop.stop_requested();
  };
  LAZARET_ASSIGN(const auto done, app::isolate(context, call.post().cluster, request, say));
  // So that the case is there when the person looks for it.
  if (!done.in_store && done.report.records > 0) {
    LAZARET_ASSIGN(auto rules, app::collect_request(call.post().context.settings));
    rules.topics = {done.report.saved_to};
    const auto collected = cases::collect(*call.desk, rules);
    if (!collected) context.log(LogLevel::warning, "it is saved, and is not a case yet: " + collected.error().message);
  }
  return action_reply(call, done.report);
}

Result<Reply> list_waiting(Call& call) {
  LAZARET_ASSIGN(const auto window, window_of(call));
  LAZARET_ASSIGN(auto request, app::waiting_request(call.settings()));
  request.limit = window.needed();
  std::vector<app::WaitingRecord> page;
  std::int64_t seen = 0;
  LAZARET_ASSIGN(const auto summary,
                 app::waiting(call.context, *call.post().cluster, request, [&](const app::WaitingRecord& record) {
                   if (++seen > window.skip && std::ssize(page) < window.limit) page.push_back(record);
                 }));
  return object({field("items", for_role(call, app::to_value(page))), window.next(seen),
                 field("topics_without_log", summary.topics_without_log), field("command", call.command())});
}

Result<Reply> end_waiting(Call& call) {
  LAZARET_ASSIGN(const auto request, app::waiting_request(call.settings()));
  if (request.action == app::WaitingAction::list) return fail("give retry_now or quarantine_now", Error::Kind::usage);
  const auto pass = [&](const app::Context& context) {
    return app::waiting(context, *call.post().cluster, request, [](const app::WaitingRecord&) {});
  };
  app::Context looking = call.context;
  looking.execute = false;
  LAZARET_ASSIGN(const auto preview, pass(looking));
  if (!call.context.execute || preview.selected == 0) return action_reply(call, preview);
  LAZARET_TRY(cases::record_intent(*call.desk,
                                   request.action == app::WaitingAction::retry_now ? "retry-now" : "quarantine-now",
                                   static_cast<std::int64_t>(preview.selected),
                                   fmt::format("group {}, {}", request.group, fmt::join(request.topics, ", "))));
  LAZARET_ASSIGN(const auto done, pass(call.context));
  return action_reply(call, done);
}

}  // namespace

std::vector<Route> watching_routes() {
  return {{"GET", "/overview", Role::viewer, get_overview, "cases"},
          {"GET", "/series", Role::viewer, get_series, "cases", "group topic +span"},
          {"GET", "/partitions", Role::viewer, list_partitions, "lag", "group topic +partition +limit +after"},
          {"GET", "/alerts", Role::viewer, list_alerts, "", "+limit +after"},
          {"POST", "/isolate", Role::operator_, isolate, "isolate",
           "group topic partition through wait wait-limit for save-to unmask execute reason +background"},
          {"GET", "/waiting", Role::viewer, list_waiting, "waiting",
           "group topic partition offset key error +limit +after"},
          {"POST", "/waiting", Role::operator_, end_waiting, "waiting",
           "group topic partition offset key error retry-now quarantine-now execute reason +background"}};
}

}  // namespace lazaret::api
