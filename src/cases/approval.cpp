#include "cases/approval.hpp"

#include <fmt/format.h>

#include "format/words.hpp"

namespace lazaret::cases {
namespace {

constexpr std::string_view kApprovalPolicy = "approval";

bool is_same_person(std::string_view one, std::string_view other) { return format::lower(one) == format::lower(other); }

}  // namespace

Result<bool> has_policy(const Desk& desk, std::string_view policy) {
  LAZARET_ASSIGN(const auto rows, desk.db().integer("SELECT count(*) FROM policies WHERE name = $1", {policy}));
  return rows > 0;
}

Result<> set_policy(const Desk& desk, std::string_view policy, bool on) {
  LAZARET_TRY(desk.db().run(
      on ? "INSERT INTO policies (name) VALUES ($1) ON CONFLICT DO NOTHING" : "DELETE FROM policies WHERE name = $1",
      {policy}));
  return {};
}

Result<bool> is_approval_required(const Desk& desk) { return has_policy(desk, kApprovalPolicy); }

Result<> require_approval(const Desk& desk, bool required) {
  LAZARET_ASSIGN(const bool was, is_approval_required(desk));
  if (was == required) return {};
  LAZARET_TRY(record_intent(desk, "policy", 0, required ? "approval required" : "approval off"));
  return set_policy(desk, kApprovalPolicy, required);
}

Result<std::string> approver_of(const Desk& desk, const std::string& plan) {
  std::string person;
  LAZARET_TRY(desk.db().run("SELECT person FROM approvals WHERE plan = $1", {plan},
                            [&](const sql::Row& row) { person = row.bytes(0).value_or(""); }));
  return person;
}

Result<PlanStatus> approve_plan(const Desk& desk, const std::string& id) {
  LAZARET_ASSIGN(auto status, plan_status(desk, id));
  if (status.state == PlanState::done || status.state == PlanState::cancelled)
    return fail(fmt::format("plan {} is {} already", status.plan, name(status.state)));
  if (is_same_person(status.planned_by, desk.person))
    return fail(fmt::format("you made plan {}, so somebody else must approve it", status.plan), Error::Kind::denied);
  if (!status.approved_by.empty())
    return fail(fmt::format("{} has approved plan {} already", status.approved_by, status.plan));
  if (!desk.execute) return status;
  LAZARET_TRY(record_intent(desk, "approve", status.pending, "plan " + status.plan));
  LAZARET_TRY(desk.db().run("INSERT INTO approvals (plan, person) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                            {status.plan, desk.person}));
  return plan_status(desk, status.plan);
}

Result<> need_approval(const Desk& desk, const std::string& plan) {
  LAZARET_ASSIGN(const bool required, is_approval_required(desk));
  if (!required) return {};
  LAZARET_ASSIGN(const auto approver, approver_of(desk, plan));
  if (approver.empty())
    return fail(fmt::format("plan {} needs a second person's approval before it is sent", plan), Error::Kind::denied);
  if (is_same_person(approver, desk.person))
    return fail(fmt::format("you approved plan {}, so somebody else must execute it", plan), Error::Kind::denied);
  return {};
}

}  // namespace lazaret::cases
