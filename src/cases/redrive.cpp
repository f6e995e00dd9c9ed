#include "cases/redrive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cases/approval.hpp"
#include "cases/execution.hpp"
#include "cases/ownership.hpp"
#include "format/bytes.hpp"

namespace lazaret::cases {

/// A row of `runs`: what a server needs to execute a plan, or to go on with it.
struct QueuedRun {
  std::string plan;
  std::string person;
  std::string reason;
  std::int64_t entry = 0;
  std::int64_t per_day = 0;
  std::int64_t first_few = 0;
  std::int64_t max_failures = 0;
  std::int64_t wait_ms = 0;
};

namespace {

constexpr double kSecondsInADay = 86'400;

/// Somebody who only asks for a plan's status holds its lock for a moment, and so does the executor of a plan that has
/// just been paused.
Result<sql::Lock> lock_for_execution(const Desk& desk, const std::string& id) {
  for (int attempt = 0;; ++attempt) {
    LAZARET_ASSIGN(auto lock, lock_named(desk, id));
    if (lock) return lock;
    LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
    if (attempt >= (plan.state == PlanState::running ? 10 : 100))
      return fail(
          fmt::format("plan {0} is being executed by {1}; follow it with `lazaret verify {0}`", id, plan.executor));
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

/// With a `run`, a server is to send the plan. Without, none is.
Result<> set_plan_state(const Desk& desk, const std::string& id, PlanState to, std::string note,
                        const QueuedRun* run = nullptr) {
  std::string person = desk.person;
  format::make_text(person);
  format::make_text(note);
  return desk.db().exclusively([&]() -> Result<> {
    // A pause or a cancellation that came meanwhile stands.
    const auto* from = to == PlanState::running ? "state <> 'cancelled'" : "state = 'running'";
    LAZARET_TRY(
        desk.db().run(fmt::format("UPDATE plans SET state = $2, note = $3, executor = $4 WHERE id = $1 AND {}", from),
                      {id, name(to), note, person}));
    LAZARET_TRY(desk.db().run("DELETE FROM runs WHERE plan = $1", {id}));
    if (run != nullptr) LAZARET_TRY(sql::insert(desk.db(), "runs", *run));
    return release_unacknowledged(desk, id);
  });
}

/// Writes the audit entry of an execution and gives its number, or 0 if the plan is done. Needs the plan's lock.
Result<std::int64_t> announce_execution(const Desk& desk, const std::string& id) {
  LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
  if (plan.state == PlanState::cancelled)
    return fail(fmt::format("plan {} was cancelled {}. Make a new one", id, plan.note));
  if (plan.state == PlanState::done) {
    desk.log(LogLevel::info,
             fmt::format("plan {} was executed already, by {}; nothing was sent now", id, plan.executor));
    return 0;
  }
  LAZARET_ASSIGN(const auto routes, routes_of(desk, plan));
  for (const Route& route : routes) LAZARET_TRY(need_ownership(desk, route.source));
  LAZARET_ASSIGN(const auto pending, count_unsent(desk, id));
  std::string detail = "plan " + id;
  for (const Route& route : routes) detail += ", to " + route.destination;
  return record_intent(desk, "redrive", pending, detail);
}

Result<> send_and_note(const Desk& desk, const Plan& plan, const Pace& pace, std::int64_t entry,
                       const std::stop_token& stop) {
  const auto ending = send_plan(desk, plan, pace, entry, stop);
  const std::string note = ending ? *ending : ending.error().message;
  if (note.empty() && stop.stop_requested()) return {};
  auto noted = set_plan_state(desk, plan.id, note.empty() ? PlanState::done : PlanState::stopped, note);
  if (ending) return noted;
  return fail(fmt::format("{}. Plan {} stopped; executing it again goes on from there", note, plan.id),
              ending.error().kind);
}

/// Calls `go` with the audit entry, and with the plan's lock held, unless the plan is done.
Result<PlanStatus> begin_execution(const Desk& desk, const Plan& plan,
                                   const std::function<Result<>(std::int64_t)>& go) {
  {
    LAZARET_ASSIGN(const auto lock, lock_for_execution(desk, plan.id));
    LAZARET_ASSIGN(const auto entry, announce_execution(desk, plan.id));
    if (entry != 0) LAZARET_TRY(go(entry));
  }
  return plan_status(desk, plan.id);
}

}  // namespace

Result<PlanStatus> execute_plan(const Desk& desk, const std::string& id, const Pace& pace) {
  LAZARET_TRY(need_cluster(desk, "a redrive"));
  LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
  LAZARET_ASSIGN(const bool approval, is_approval_required(desk));
  if (approval) {
    return fail(
        fmt::format(
            "this store requires a second person's approval of each redrive, and the command line cannot prove who you "
            "are. Have plan {} approved, and execute it, in the console or through the API of `lazaret serve`",
            plan.id),
        Error::Kind::denied);
  }
  return begin_execution(desk, plan, [&](std::int64_t entry) -> Result<> {
    LAZARET_TRY(set_plan_state(desk, plan.id, PlanState::running, ""));
    return send_and_note(desk, plan, pace, entry, {});
  });
}

Result<PlanStatus> queue_plan(const Desk& desk, const std::string& id, const Pace& pace) {
  LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
  if (plan.cluster != desk.cluster->id())
    return fail(
        fmt::format("plan {} is for cluster {}; execute it through a server of that one", plan.id, plan.cluster));
  LAZARET_TRY(need_approval(desk, plan.id));
  return begin_execution(desk, plan, [&](std::int64_t entry) {
    const QueuedRun run{.plan = plan.id,
                        .person = desk.person,
                        .reason = desk.reason,
                        .entry = entry,
                        .per_day = static_cast<std::int64_t>(std::clamp(pace.rate * kSecondsInADay, 1.0, 1e15)),
                        .first_few = pace.first,
                        .max_failures = pace.max_failures,
                        .wait_ms = pace.wait / std::chrono::milliseconds(1)};
    return set_plan_state(desk, plan.id, PlanState::running, "", &run);
  });
}

Result<std::vector<std::string>> queued_plans(const Desk& desk) {
  LAZARET_ASSIGN(
      const auto runs,
      sql::select<QueuedRun>(
          desk.db(),
          "runs WHERE plan IN (SELECT id FROM plans WHERE state = 'running' AND cluster = $1) ORDER BY entry",
          {desk.cluster->id()}));
  std::vector<std::string> ids;
  for (const QueuedRun& run : runs) {
    LAZARET_ASSIGN(const auto lock, lock_named(desk, run.plan));
    if (lock) ids.push_back(run.plan);
  }
  return ids;
}

Result<> execute_queued(Desk desk, const std::string& id, const std::stop_token& stop) {
  LAZARET_ASSIGN(const auto lock, lock_named(desk, id));
  LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
  LAZARET_ASSIGN(const auto runs, sql::select<QueuedRun>(desk.db(), "runs WHERE plan = $1", {id}));
  if (!lock || plan.state != PlanState::running || runs.empty()) return {};
  const QueuedRun& run = runs.front();
  desk.person = run.person;
  desk.reason = run.reason;
  desk.execute = true;
  desk.log(LogLevel::info, fmt::format("sending plan {} for {}", id, run.person));
  LAZARET_TRY(desk.db().exclusively([&] { return release_unacknowledged(desk, id); }));
  const Pace pace{.rate = static_cast<double>(run.per_day) / kSecondsInADay,
                  .first = run.first_few,
                  .max_failures = run.max_failures,
                  .wait = std::chrono::milliseconds(run.wait_ms)};
  return send_and_note(desk, plan, pace, run.entry, stop);
}

}  // namespace lazaret::cases
