// collect, take-over and audit.

#include <fmt/format.h>

#include "app/case_views.hpp"
#include "cases/ownership.hpp"
#include "cli/case_options.hpp"

namespace lazaret::cli {
namespace {

Result<> run_collect(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto request, app::collect_request(context.settings));
  LAZARET_ASSIGN(const auto desk, app::open_desk(context));
  LAZARET_ASSIGN(const auto collected, cases::collect(desk, request));
  out.list(collected);
  if (collected.empty()) return explain_nothing(desk, out);
  if (std::ranges::any_of(collected, [](const auto& each) { return each.expired > 0; })) out.found_problems();
  out.hint("To see what went wrong", {"causes"});
  return {};
}

Result<> run_take_over(const app::Context& context, Output& out) {
  const std::string topic = context.settings.text("topic");
  LAZARET_ASSIGN(const auto desk, app::open_desk(context));
  LAZARET_TRY(cases::collect(desk, {.topics = {topic}}));
  LAZARET_ASSIGN(const auto result, cases::take_over(desk, topic));
  out.object(result);
  if (result.previous_owner.empty()) {
    out.note("This store owns it already.");
    return {};
  }
  out.note(
      "This store does not know what the other has fixed or sent. `lazaret export` there and `lazaret import` here "
      "brings that over.");
  if (!context.execute) out.preview_only();
  return {};
}

Result<> run_audit(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  LAZARET_ASSIGN(const auto desk, app::open_desk(context));
  LAZARET_ASSIGN(const auto entries,
                 cases::find_audit(desk, {.case_id = settings.has("id") ? settings.text("id") : settings.text("case"),
                                          .person = settings.text("person"),
                                          .action = settings.text("action"),
                                          .since = settings.time("since"),
                                          .newest = settings.integer("limit")}));
  out.begin_list({"at", "person", "action", "cases", "detail", "reason"});
  for (const auto& each : entries) out.row(app::audit_row(each));
  out.end_list();
  if (entries.empty()) out.note("No entry matches.");
  return {};
}

}  // namespace

Command collect_command() {
  return {.name = "collect",
          .summary = "Bring dead letters into the case store",
          .details =
              "Every command on cases does this first. Run it on a schedule so that nothing expires uncollected; it "
              "exits with 3 if something has.",
          .options = app::source_options(),
          .examples = {{"Begin to keep a topic's cases",
                        "collect -b localhost:9092 --from orders-dlt --business-key /orderId"},
                       {"Collect every topic that the store knows", "collect -b localhost:9092"}},
          .run = run_collect};
}

Command take_over_command() {
  return {
      .name = "take-over",
      .summary = "Make this case store the owner of a dead-letter topic",
      .details =
          "The first store to collect a topic owns it, and only the owner may change or redrive its cases. So two "
          "people cannot each send one.",
      .options = joined(
          {{{.name = "topic", .value = "TOPIC", .help = "The dead-letter topic", .required = true, .positional = true}},
           app::source_options()}),
      .changes_data = true,
      .examples =
          {{"Move to the team's store",
            "take-over orders-dlt -b localhost:9092 --store postgresql://db/ops --execute --reason 'shared store'"}},
      .run = run_take_over};
}

Command audit_command() {
  return {
      .name = "audit",
      .summary = "List who changed which cases, when and why",
      .details = "An entry is written before its change, and can be neither edited nor deleted.",
      .options = joined({{{.name = "id", .value = "ID", .help = "Only this case's entries", .positional = true},
                          {.name = "case", .value = "ID", .help = "The same", .flag_only = true},
                          {.name = "person", .value = "NAME", .help = "Only this person's", .flag_only = true},
                          {.name = "action", .help = "Only this action, such as fix or redrive", .flag_only = true},
                          {.name = "since", .type = Type::time, .help = "Only from this time on", .flag_only = true},
                          {.name = "limit", .type = Type::count, .help = "Only the newest so many", .flag_only = true}},
                         app::source_options()}),
      .examples = {{"The last day", "audit --since 24h"}, {"One case's trail", "audit 4f2a"}},
      .run = run_audit};
}

}  // namespace lazaret::cli
