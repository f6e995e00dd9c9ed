// Redrives.

#include "app/case_desk.hpp"
#include "cases/approval.hpp"
#include "cases/verify.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {
namespace {

Result<Reply> list_plans(Call& call) {
  LAZARET_ASSIGN(auto plans, cases::page_of_plans(*call.desk, call.settings().text("after"),
                                                  *call.settings().integer("limit") + 1));
  const auto next = cut_page(call, plans, &cases::PlanStatus::plan);
  return object({field("items", plans), next, field("command", call.command())});
}

Result<Reply> get_plan(Call& call) {
  LAZARET_ASSIGN(const auto status, cases::plan_status(*call.desk, call.id));
  return app::to_value(status);
}

Result<Reply> get_dry_run(Call& call) {
  LAZARET_ASSIGN(const auto display, app::display_of(call.settings()));
  LAZARET_ASSIGN(const auto run,
                 cases::dry_run(*call.desk, call.id, display, *call.settings().duration("redrive-window")));
  return action_reply(call, run);
}

Result<Reply> make_plan(Call& call) {
  LAZARET_ASSIGN(const auto filter, app::target_of(call.settings(), true));
  LAZARET_ASSIGN(call.id, cases::make_plan(*call.desk, app::plan_request(call.settings(), filter)));
  return get_dry_run(call);
}

Result<Reply> approve_plan(Call& call) {
  const auto status = cases::approve_plan(*call.desk, call.id);
  if (!status && status.error().kind == Error::Kind::denied)
    return call.refuse(Code::same_person, status.error().message);
  LAZARET_TRY(status);
  return object({field("result", *status), field("notes", call.notes)});
}

Result<Reply> execute_plan(Call& call) {
  LAZARET_ASSIGN(auto status, cases::plan_status(*call.desk, call.id));
  if (!call.context.execute) return action_reply(call, status);
  if (const auto approved = cases::need_approval(*call.desk, status.plan);
      !approved && approved.error().kind == Error::Kind::denied)
    return call.refuse(status.approved_by.empty() ? Code::approval_required : Code::same_person,
                       approved.error().message);
  LAZARET_ASSIGN(status, cases::queue_plan(*call.desk, status.plan, app::pace_of(call.settings())));
  return action_reply(call, status);
}

template <cases::PlanState kState>
Result<Reply> halt_plan(Call& call) {
  LAZARET_ASSIGN(const auto status, cases::halt_plan(*call.desk, call.id, kState));
  return action_reply(call, status);
}

Result<Reply> verify_plan(Call& call) {
  const app::Settings& settings = call.settings();
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  std::optional<cases::ProcessedKeys> processed;
  if (settings.has("processed")) {
    auto keys = cases::processed_in_csv(settings.text("processed"), settings.text("column"));
    if (!keys) return settings.refuse("processed", keys.error().message);
    processed = *std::move(keys);
    call.words.insert(call.words.end(), {"--processed", "FILE"});
  } else {
    call.last_words.clear();  // There is nothing to execute.
  }
  LAZARET_TRY(cases::collect(*call.desk, {}));
  LAZARET_ASSIGN(const auto result,
                 cases::verify_plan(*call.desk, call.id, processed ? &*processed : nullptr, display));
  return action_reply(call, result);
}

}  // namespace

std::vector<Route> plan_routes() {
  using enum cases::PlanState;
  return {{"GET", "/plans", Role::viewer, list_plans, "plans", "+limit +after"},
          {"POST", "/plans", Role::operator_, make_plan, "redrive",
           "FILTER all up-to again to-origin to-topic unmask +background"},
          {"GET", "/plans/{id}", Role::viewer, get_plan},
          {"GET", "/plans/{id}/dry-run", Role::operator_, get_dry_run, "redrive --plan {id}", "unmask"},
          {"POST", "/plans/{id}/approve", Role::operator_, approve_plan, "redrive", "execute reason"},
          {"POST", "/plans/{id}/execute", Role::operator_, execute_plan, "redrive --plan {id}",
           "rate first max-failures wait execute reason"},
          {"POST", "/plans/{id}/pause", Role::operator_, halt_plan<paused>, "redrive --plan {id} --pause",
           "execute reason"},
          {"POST", "/plans/{id}/cancel", Role::operator_, halt_plan<cancelled>, "redrive --plan {id} --cancel",
           "execute reason"},
          {"POST", "/plans/{id}/verify", Role::operator_, verify_plan, "verify {id}",
           "column execute reason +processed +background"}};
}

}  // namespace lazaret::api
