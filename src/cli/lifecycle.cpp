// discard, close and purge.

#include "cases/lifecycle.hpp"

#include <fmt/format.h>

#include "cli/case_options.hpp"

namespace lazaret::cli {
namespace {

using cases::Step;

Result<> run_step(const app::Context& context, Output& out, Step step) {
  LAZARET_ASSIGN(const auto filter, target_of(context.settings));
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  LAZARET_ASSIGN(const auto change, cases::change_state(desk, filter, step));
  out.object(change);
  if (change.cases == 0) {
    out.note(fmt::format("No case matches that is in a state for this; see `lazaret {} --help`.",
                         step == Step::purge   ? "purge"
                         : step >= Step::close ? "close"
                                               : "discard"));
    return {};
  }
  if (step == Step::close &&
      (change.states.contains("open") || change.states.contains("fixed") || change.states.contains("sent"))) {
    out.note("warning: not all of these are known to have been handled.");
  }
  if (step == Step::purge && !context.execute)
    out.note("A purge cannot be undone. `lazaret export` makes an archive first.");
  if (!context.execute) out.preview_only();
  if (step == Step::discard && context.execute) out.note("They stay in the store, and --undo brings them back.");
  return {};
}

app::OptionTable undoable_options() {
  return joined(
      {target_options(), {{.name = "undo", .type = Type::flag, .help = "Bring such cases back", .flag_only = true}}});
}

}  // namespace

Command discard_command() {
  return {.name = "discard",
          .summary = "Set cases aside, never to be sent",
          .details = "Takes cases that are open or fixed. They keep their bytes, and the audit trail names you.",
          .options = undoable_options(),
          .changes_data = true,
          .examples = {{"Test data", "discard --producer load-test --execute --reason 'load test'"},
                       {"Change your mind", "discard 4f2a --undo --execute --reason 'it was real'"}},
          .run = [](const app::Context& context, Output& out) {
            return run_step(context, out, context.settings.has("undo") ? Step::undo_discard : Step::discard);
          }};
}

Command close_command() {
  return {.name = "close",
          .summary = "Mark cases as finished",
          .details =
              "A filter takes the cases that are handled. To close others, such as discarded ones or those settled by "
              "hand, give their ids or --state.",
          .options = undoable_options(),
          .changes_data = true,
          .examples = {{"After a verified redrive", "close --in-plan p-9k2m --execute --reason 'verified'"},
                       {"Old discards", "close --state discarded --until 90d --execute --reason 'quarterly review'"}},
          .run = [](const app::Context& context, Output& out) {
            return run_step(context, out, context.settings.has("undo") ? Step::undo_close : Step::close);
          }};
}

Command purge_command() {
  return {.name = "purge",
          .summary = "Erase closed cases' contents from the store",
          .details =
              "Deletes keys, values, headers, fixes and error texts for good. Ids, origins and the audit trail stay. "
              "It names the copies that remain elsewhere, which it cannot reach.",
          .options = target_options(),
          .changes_data = true,
          .examples = {{"See what would go, and what would remain", "purge --until 90d"},
                       {"One customer's", "purge --business C-1093 --execute --reason 'erasure request'"}},
          .run = [](const app::Context& context, Output& out) { return run_step(context, out, Step::purge); }};
}

}  // namespace lazaret::cli
