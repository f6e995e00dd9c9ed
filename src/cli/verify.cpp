#include "cases/verify.hpp"

#include <fmt/format.h>

#include "cli/case_options.hpp"
#include "cli/processed_options.hpp"

namespace lazaret::cli {
namespace {

void conclude_verification(const app::Context& context, const cases::Verification& result, bool had_keys, Output& out) {
  if (!result.verified) out.found_problems();
  if (result.failed > 0)
    out.hint("To see why they failed again", {"causes", "--in-plan", result.plan, "--state", "open"});
  if (result.sent > 0 && !had_keys) {
    out.note(
        "Sent is not handled. A Lazaret consumer's verdict comes by itself (--wait 30s). For any other, give the "
        "business "
        "keys that it has processed: --processed FILE, or --database and --query.");
  }
  if (result.missing > 0 && result.handled == 0) {
    out.note(
        "None of the keys was found. A CSV needs --column NAME, and the cases need the same kind of key: see "
        "--business-key.");
  }
  if (result.confirmed > 0 && !context.execute) {
    out.note(fmt::format("To record {} as handled, add: --execute --reason TEXT", cases_in_words(result.confirmed)));
  } else if (result.verified) {
    out.hint("Every case was handled. To close them", {"close", "--in-plan", result.plan});
  }
}

Result<> run_verify(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  const std::string plan = settings.text("plan");
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  if (const auto wait = settings.duration("wait")) LAZARET_TRY(cases::await_plan(desk, plan, *wait));
  LAZARET_ASSIGN(const auto processed, processed_of(settings));
  LAZARET_ASSIGN(const auto result, cases::verify_plan(desk, plan, processed ? &*processed : nullptr, display));
  out.object(result);
  conclude_verification(context, result, processed.has_value(), out);
  return {};
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary = "Check that a plan's cases were handled",
          .details =
              "A Lazaret consumer says what it did with each record. Another consumer's commit proves nothing, so give "
              "the business keys that your "
              "own system has processed. It exits with 3 unless every case was handled once.",
          .options = joined({{{.name = "plan",
                               .value = "PLAN",
                               .help = "The plan, or a beginning of its id",
                               .required = true,
                               .positional = true},
                              {.name = "wait",
                               .type = Type::duration,
                               .help = "Wait this long for a Lazaret consumer's verdicts",
                               .flag_only = true}},
                             processed_options(),
                             app::source_options(),
                             app::display_options()}),
          .changes_data = true,
          .examples = {{"A Lazaret consumer", "verify p-9k2m -b localhost:9092 --wait 30s"},
                       {"Against a spreadsheet",
                        "verify p-9k2m -b localhost:9092 --processed paid.csv --column 'Order ID'"},
                       {"Against a table",
                        "verify p-9k2m -b localhost:9092 --database postgresql://db/shop --query 'SELECT id FROM "
                        "orders WHERE paid'"}},
          .run = run_verify};
}

}  // namespace lazaret::cli
