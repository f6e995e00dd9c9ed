#include "watch/reconcile.hpp"

#include <fmt/format.h>

#include "app/keeper.hpp"
#include "cli/processed_options.hpp"
#include "cli/watch_options.hpp"

namespace lazaret::cli {
namespace {

Result<watch::ReconcileRequest> reconcile_request(const app::Context& context) {
  const app::Settings& settings = context.settings;
  if (!settings.has("processed") && !settings.has("query"))
    return fail("give the keys that your system has processed: --processed FILE, or --database and --query",
                Error::Kind::usage);
  if (context.execute && !settings.has("open")) return fail("--execute needs --open", Error::Kind::usage);
  watch::ReconcileRequest request{.group = settings.text("group"),
                                  .unique = settings.has("unique"),
                                  .limit = static_cast<std::size_t>(*settings.integer("limit"))};
  LAZARET_ASSIGN(request.rule, app::business_key_of(settings));
  LAZARET_ASSIGN(request.stretch, stretch_of(settings));
  request.stretch.first = settings.integer("first");
  request.stretch.last = settings.integer("last");
  if (request.stretch.last && request.stretch.first > request.stretch.last)
    return settings.refuse("last", "it is before --first");
  return request;
}

void conclude_reconciliation(const app::Context& context, const watch::Reconciliation& report,
                             std::span<const watch::Span> spans, Output& out) {
  if (!report.reconciled) out.found_problems();
  const bool cut = std::ranges::any_of(
      spans, [](const watch::Span& span) { return span.held.begin > 0 && span.range.begin == span.held.begin; });
  if (cut) out.note("Retention has deleted the topic's earlier records, so those could not be checked.");
  if (report.records == 0) out.note("The range holds no record.");
  if (report.missing + report.doubled + report.unsure + report.without_key > std::ssize(report.problems))
    out.note("Not all are listed; see --limit.");
  if (report.without_key > 0) out.note("Records without a business key cannot be checked; see --business-key.");
  if (report.unsure + report.repeated > 0 && !context.settings.has("unique")) {
    out.note(
        fmt::format("{} key(s) are on several records and were processed more than once, and {} less often than they "
                    "were written. If a key names one event, add --unique.",
                    report.repeated, report.unsure));
  }
  if (report.missing == 0) return;
  if (report.processed == 0) {
    out.note(
        "None of the keys was found. A CSV needs --column NAME, and the records need the same kind of key: see "
        "--business-key.");
  } else if (context.execute) {
    out.hint(fmt::format("Opened {}. To see them", cases_in_words(report.opened)),
             {"cases", "--topic", report.topic, "--group", report.group});
  } else {
    if (context.settings.has("processed") && !context.settings.has("until"))
      out.note("What was processed after the file was exported shows as missing; --until leaves it out.");
    out.note(fmt::format("To open {} for the missing, add: {}--execute --reason TEXT", cases_in_words(report.missing),
                         context.settings.has("open") ? "" : "--open "));
  }
}

Result<> run_reconcile(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto request, reconcile_request(context));
  LAZARET_ASSIGN(const auto work, lay_groundwork(context, request.stretch, out));
  LAZARET_ASSIGN(const auto processed, processed_of(context.settings));
  LAZARET_ASSIGN(auto result, watch::reconcile(work.desk, request, work.spans, work.waits, *processed));
  if (context.execute && result.report.missing > 0) {
    if (result.report.processed == 0 && !request.stretch.last) {
      return fail(
          fmt::format("none of {} records was among the keys, which points to a wrong --column or --business-key, so "
                      "no case was opened. "
                      "If they really are all missing, name them with --partition, --first and --last",
                      result.report.missing));
    }
    app::CaseKeeper keeper(context, work.desk.cluster, "reconcile", app::CaseKeeper::Where::store);
    LAZARET_TRY(watch::keep_missing(*work.desk.cluster, work.topic, result, keeper));
    result.report.opened = keeper.added();
  }
  out.object(result.report);
  conclude_reconciliation(context, result.report, work.spans, out);
  return {};
}

}  // namespace

Command reconcile_command() {
  return {
      .name = "reconcile",
      .summary = "Check a topic against what your system really processed",
      .details =
          "Each record that the group has committed past must be among your processed business keys, wait for a retry, "
          "or have a case. "
          "It lists the missing and the doubled, and exits with 3 if there are any.",
      .options = joined({subscription_options(),
                         processed_options(),
                         {{.name = "unique",
                           .type = Type::flag,
                           .help = "A key names one event, even if it was written twice",
                           .flag_only = true},
                          {.name = "open", .type = Type::flag, .help = "Open cases for the missing", .flag_only = true},
                          {.name = "limit",
                           .type = Type::count,
                           .help = "List at most this many of each kind",
                           .fallback = "1000",
                           .flag_only = true},
                          {.name = "first",
                           .type = Type::integer,
                           .value = "OFFSET",
                           .help = "Begin at this offset",
                           .flag_only = true,
                           .needs = "partition"},
                          {.name = "last",
                           .type = Type::integer,
                           .value = "OFFSET",
                           .help = "End with this offset",
                           .flag_only = true,
                           .needs = "partition"}},
                         stretch_options()}),
      .changes_data = true,
      .examples = {{"Against a spreadsheet",
                    "reconcile -b localhost:9092 --group billing --topic orders --since 7d --business-key /orderId "
                    "--processed paid.csv --column 'Order ID'"},
                   {"Against a table, opening cases",
                    "reconcile -b localhost:9092 --group billing --topic orders --database postgresql://db/shop "
                    "--query 'SELECT id FROM orders' --open --execute --reason 'weekly check'"}},
      .run = run_reconcile};
}

}  // namespace lazaret::cli
