#include "cases/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cases/approval.hpp"
#include "cases/filter.hpp"
#include "format/bytes.hpp"

namespace lazaret::cases {
namespace {

constexpr auto kPlanStateNames = std::to_array<std::string_view>(
    {"planned", "running", "interrupted", "paused", "stopped", "cancelled", "done", "queued"});

Result<PlanStatus> status_of(const Desk& desk, const Plan& plan) {
  PlanStatus status{.plan = plan.id,
                    .state = plan.state,
                    .note = plan.note,
                    .cases = plan.cases,
                    .selection = plan.selection,
                    .planned_at = plan.made_at,
                    .planned_by = plan.person,
                    .executed_by = plan.executor};
  if (plan.state == PlanState::running) {
    LAZARET_ASSIGN(const auto lock, lock_named(desk, plan.id));
    LAZARET_ASSIGN(const auto runs, desk.db().integer("SELECT count(*) FROM runs WHERE plan = $1", {plan.id}));
    if (lock) status.state = runs > 0 ? PlanState::queued : PlanState::interrupted;
  }
  LAZARET_ASSIGN(status.approved_by, approver_of(desk, plan.id));
  LAZARET_TRY(desk.db().run("SELECT outcome, count(*) FROM deliveries WHERE plan = $1 GROUP BY 1", {plan.id},
                            [&](const sql::Row& row) {
                              Outcome outcome{};
                              parse_name(row.bytes(0).value_or(""), outcome);
                              // In the order of `Outcome`. One that is being sent counts as pending, because it may
                              // have to be sent again.
                              const std::array counters{&status.pending, &status.pending, &status.sent,
                                                        &status.handled, &status.failed,  &status.skipped};
                              *counters.at(std::to_underlying(outcome)) += row.integer(1);
                            }));
  return status;
}

Result<std::vector<PlanStatus>> statuses_of(const Desk& desk, const std::string& rest, const sql::Params& params) {
  LAZARET_ASSIGN(const auto plans, sql::select<Plan>(desk.db(), "plans " + rest, params));
  std::vector<PlanStatus> all;
  for (const Plan& plan : plans) {
    LAZARET_ASSIGN(all.emplace_back(), status_of(desk, plan));
  }
  return all;
}

}  // namespace

std::string_view name(PlanState state) { return kPlanStateNames.at(std::to_underlying(state)); }
bool parse_name(std::string_view text, PlanState& state) { return parse_among(kPlanStateNames, text, state); }

Result<Plan> find_plan(const Desk& desk, const std::string& id) {
  // `waiting` shows a ticket, which is a plan's id and then a dot.
  LAZARET_ASSIGN(const auto whole, complete_id(desk, "plans", "plan", id.substr(0, id.find('.'))));
  LAZARET_ASSIGN(auto found, sql::select<Plan>(desk.db(), "plans WHERE id = $1", {whole}));
  return std::move(found.front());
}

Result<std::vector<Route>> routes_of(const Desk& desk, const Plan& plan) {
  return sql::select<Route>(desk.db(), "routes WHERE plan = $1 ORDER BY origin_topic, consumer_group, source",
                            {plan.id});
}

Result<PlanStatus> plan_status(const Desk& desk, const std::string& id) {
  LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
  return status_of(desk, plan);
}

Result<std::vector<PlanStatus>> list_plans(const Desk& desk) { return statuses_of(desk, "ORDER BY made_at", {}); }

Result<std::vector<PlanStatus>> page_of_plans(const Desk& desk, const std::string& after, std::int64_t limit) {
  return statuses_of(desk,
                     "WHERE $1 = '' OR (made_at, id) < (SELECT made_at, id FROM plans WHERE id = $1) ORDER BY made_at "
                     "DESC, id DESC LIMIT $2",
                     {after, limit});
}

Result<std::vector<PlanStatus>> unfinished_plans(const Desk& desk, std::int64_t limit) {
  LAZARET_ASSIGN(const bool approval, is_approval_required(desk));
  return statuses_of(
      desk,
      fmt::format("WHERE state NOT IN ('done', 'cancelled'{}) ORDER BY state = 'planned', made_at DESC LIMIT $1",
                  approval ? "" : ", 'planned'"),
      {limit});
}

Result<sql::Lock> lock_named(const Desk& desk, const std::string& id) {
  return desk.db().try_lock(static_cast<std::int32_t>(key_hash(id) & 0x7fffffff));
}

Result<> release_unacknowledged(const Desk& desk, const std::string& id) {
  // Not a join: PostgreSQL's statistics are stale by now, and it would look for a delivery for every sent case.
  LAZARET_ASSIGN(const auto taken,
                 sql::select<Delivery>(desk.db(), "deliveries WHERE plan = $1 AND outcome = 'sending'", {id}));
  LAZARET_TRY(sql::run_each(
      desk.db(), "UPDATE cases SET state = $3 WHERE seq = $1 AND plan = $2 AND state = 'sent'", taken,
      [](const Delivery& each) { return sql::Params{each.case_seq, each.plan, name(each.prior_state)}; }));
  LAZARET_TRY(desk.db().run("UPDATE deliveries SET outcome = 'pending' WHERE plan = $1 AND outcome = 'sending'", {id}));
  return {};
}

Result<PlanStatus> halt_plan(const Desk& desk, const std::string& id, PlanState state) {
  LAZARET_ASSIGN(const auto plan, find_plan(desk, id));
  if (plan.state == PlanState::done || plan.state == PlanState::cancelled) {
    return fail(fmt::format("plan {} is {} already", plan.id, name(plan.state)));
  }
  if (!desk.execute) return status_of(desk, plan);
  LAZARET_TRY(record_intent(desk, state == PlanState::paused ? "pause" : "cancel", 0, "plan " + plan.id));
  auto note = fmt::format("by {}: {}", desk.person, desk.reason);
  format::make_text(note);
  {
    LAZARET_ASSIGN(const auto lock, lock_named(desk, plan.id));
    LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
      LAZARET_TRY(
          desk.db().run("UPDATE plans SET state = $2, note = $3 WHERE id = $1 AND state NOT IN ('done', 'cancelled')",
                        {plan.id, name(state), note}));
      return lock ? release_unacknowledged(desk, plan.id) : Result<>{};
    }));
  }
  return plan_status(desk, plan.id);
}

}  // namespace lazaret::cases
