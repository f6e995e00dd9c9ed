#include "cases/fix.hpp"

#include <fmt/format.h>

#include "app/edits.hpp"
#include "cli/case_options.hpp"

namespace lazaret::cli {
namespace {

Result<> run_fix(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  LAZARET_ASSIGN(const auto filter, target_of(settings));
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  LAZARET_ASSIGN(const auto edit, app::edit_of(settings, context.log));
  if (settings.has("edit") && filter.ids.size() != 1) return settings.refuse("edit", "it takes one case, by its id");
  if (settings.has("edit") && !context.execute) {
    return settings.refuse("edit",
                           "a preview would throw your work away, so add --execute --reason TEXT. The original is "
                           "kept, and nothing is sent");
  }
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  LAZARET_ASSIGN(const auto report, cases::fix_cases(desk, filter, edit, display));
  if (report.cases == 1 && report.failed == 1)
    return fail(fmt::format("cannot fix case {}: {}", report.refusals.front().id, report.refusals.front().why));
  out.object(report);
  if (report.cases == 0) return explain_nothing(desk, out);
  if (report.failed > 0) {
    out.found_problems();
    out.note(
        fmt::format("warning: {} cannot be fixed in this way, and stay as they are.", cases_in_words(report.failed)));
  }
  if (!context.execute) {
    out.preview_only();
  } else if (report.changed > 0) {
    auto words = with_same_target("redrive", settings);
    if (report.failed > 0 && words.back() != "fixed") words.insert(words.end(), {"--state", "fixed"});
    out.hint("Nothing has been sent. To plan the redrive", words);
  }
  return {};
}

}  // namespace

Command fix_command() {
  return {
      .name = "fix",
      .summary = "Change the value of one case, or of many",
      .details =
          "A fix is a new revision beside the original, which stays. Nothing is sent until you redrive. A filter takes "
          "the cases that are open or fixed.",
      .options = joined({app::edit_options(), target_options(), app::display_options()}),
      .changes_data = true,
      .examples = {{"See what a change would do", "fix 4f2a --set /amount=19.90"},
                   {"Repair a whole cause",
                    "fix --cause 7c1d --set '/currency=\"EUR\"' --execute --reason 'v2.3 dropped it'"},
                   {"Compute each new value", "fix --cause 7c1d --transform 'jq -c \".amount |= tonumber\"' --lines"}},
      .run = run_fix};
}

}  // namespace lazaret::cli
