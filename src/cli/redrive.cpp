// redrive and plans.

#include "cases/redrive.hpp"

#include <fmt/format.h>

#include "cases/dry_run.hpp"
#include "cli/case_options.hpp"

namespace lazaret::cli {
namespace {

Result<> show_dry_run(const cases::Desk& desk, const std::string& plan, const app::Settings& settings, Output& out) {
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  LAZARET_ASSIGN(auto run, cases::dry_run(desk, plan, display, *settings.duration("redrive-window")));
  const auto warnings = out.is_table() ? std::exchange(run.warnings, {}) : run.warnings;
  out.object(run);
  for (const auto& warning : warnings) out.note("warning: " + warning);
  if (run.cases == 0 || run.state == cases::PlanState::cancelled) {
    out.hint("It has nothing left to send. To see what became of it", {"verify", run.plan});
  } else {
    out.hint("This was a dry run, and nothing was sent. To send it",
             {"redrive", "--plan", run.plan, "--execute", "--reason", "TEXT"});
  }
  return {};
}

Result<> plan_redrive(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  LAZARET_ASSIGN(const auto filter, target_of(settings));
  if (context.execute) {
    return fail(
        "a redrive is confirmed by its plan: run this without --execute, read the dry run, then give --plan PLAN "
        "--execute",
        Error::Kind::usage);
  }
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  LAZARET_ASSIGN(const auto plan, cases::make_plan(desk, app::plan_request(settings, filter)));
  return show_dry_run(desk, plan, settings, out);
}

Result<> execute_redrive(const cases::Desk& desk, const app::Settings& settings, Output& out) {
  LAZARET_ASSIGN(const auto status, cases::execute_plan(desk, settings.text("plan"), app::pace_of(settings)));
  out.object(status);
  if (status.failed > 0)
    out.hint(fmt::format("{} failed again, and reopened. To see why", cases_in_words(status.failed)),
             {"causes", "--in-plan", status.plan, "--state", "open"});
  if (status.failed > 0 || status.state != cases::PlanState::done) out.found_problems();
  if (status.pending > 0 && status.state != cases::PlanState::cancelled) {
    out.hint("To send the rest all the same", {"redrive", "--plan", status.plan, "--execute", "--reason", "TEXT"});
  } else {
    out.hint("To check the result", {"verify", status.plan});
  }
  return {};
}

Result<> run_redrive(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  if (!settings.has("plan")) return plan_redrive(context, out);
  for (const auto& option :
       joined({app::filter_options(),
               {{.name = "id"}, {.name = "all"}, {.name = "again"}, {.name = "to-origin"}, {.name = "to-topic"}}})) {
    if (settings.has(option.name))
      return settings.refuse(option.name, "a plan's cases and destinations are frozen; make a new plan to change them");
  }
  if (settings.has("pause") || settings.has("cancel")) {
    LAZARET_ASSIGN(const auto desk, app::open_desk(context));
    const auto state = settings.has("pause") ? cases::PlanState::paused : cases::PlanState::cancelled;
    LAZARET_ASSIGN(const auto status, cases::halt_plan(desk, settings.text("plan"), state));
    out.object(status);
    if (!context.execute) out.preview_only();
    return {};
  }
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  return context.execute ? execute_redrive(desk, settings, out)
                         : show_dry_run(desk, settings.text("plan"), settings, out);
}

Result<> run_plans(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  LAZARET_ASSIGN(const auto plans, cases::list_plans(desk));
  out.list(plans,
           {"plan", "state", "cases", "pending", "sent", "handled", "failed", "skipped", "planned_at", "selection"});
  if (plans.empty()) out.note("There is no plan. `lazaret redrive` makes one.");
  return {};
}

app::OptionTable redrive_options() {
  return {
      {.name = "plan", .value = "PLAN", .help = "The plan to show, execute or resume", .flag_only = true},
      {.name = "pause",
       .type = Type::flag,
       .help = "Stop the plan until it is executed again",
       .flag_only = true,
       .excludes = "cancel",
       .needs = "plan"},
      {.name = "cancel", .type = Type::flag, .help = "Stop it for good", .flag_only = true, .needs = "plan"},
      {.name = "again", .type = Type::flag, .help = "Also take cases that were sent or handled", .flag_only = true},
      {.name = "to-origin",
       .type = Type::flag,
       .help = "Write to the original topic, even if the group runs Lazaret",
       .flag_only = true,
       .excludes = "to-topic"},
      {.name = "to-topic",
       .value = "TOPIC",
       .help = "Write to this topic, placing keys as Java does",
       .flag_only = true},
      {.name = "rate", .type = Type::number, .help = "Records a second, at most", .fallback = "100"},
      {.name = "first",
       .type = Type::integer,
       .help = "Send this many first, and stop if one of them fails again",
       .fallback = "5"},
      {.name = "max-failures",
       .type = Type::integer,
       .help = "After those, stop when more than this many fail again",
       .fallback = "10"},
      {.name = "wait",
       .type = Type::duration,
       .help = "How long to wait for verdicts on the first and the last",
       .fallback = "10s",
       .flag_only = true},
      redrive_window_option(),
  };
}

}  // namespace

Command redrive_command() {
  return {.name = "redrive",
          .summary = "Send cases back: plan a dry run, then execute the plan",
          .details =
              "Given cases, it freezes them into a plan and shows it. Given --plan and --execute, it sends them, each "
              "key in offset order. "
              "Executing a plan again resumes it, and never repeats what was acknowledged.\n"
              "A group that runs Lazaret gets its records alone, through its retry log. Otherwise they go to their "
              "recorded partition of the "
              "original topic, where every group reads them.",
          .options = joined({redrive_options(), target_options(), app::display_options()}),
          .changes_data = true,
          .examples = {{"Plan one case", "redrive -b localhost:9092 --case 4f2a"},
                       {"Plan a cause's fixed cases", "redrive -b localhost:9092 --cause 7c1d --state fixed"},
                       {"Send the plan",
                        "redrive -b localhost:9092 --plan p-9k2m --execute --reason 'fixed in v2.4' --rate 1000"},
                       {"Pause it from another terminal",
                        "redrive --plan p-9k2m --pause --execute --reason 'database is busy'"}},
          .run = run_redrive};
}

Command plans_command() {
  return {.name = "plans",
          .summary = "List the redrive plans, and how far each has come",
          .options = app::source_options(),
          .examples = {{"Find a plan that was interrupted", "plans -b localhost:9092"}},
          .run = run_plans};
}

}  // namespace lazaret::cli
