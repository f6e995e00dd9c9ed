#include "watch/trace.hpp"

#include <fmt/format.h>

#include "cli/watch_options.hpp"

namespace lazaret::cli {
namespace {

Result<watch::TraceRequest> trace_request(const app::Settings& settings) {
  watch::TraceRequest request{.group = settings.text("group"),
                              .limit = static_cast<std::size_t>(*settings.integer("limit"))};
  LAZARET_ASSIGN(request.stretch, stretch_of(settings));
  request.stretch.first = request.stretch.last = settings.integer("offset");
  if (settings.has("key")) request.key = settings.text("key");
  if (settings.has("business")) {
    request.key = settings.text("business");
    LAZARET_ASSIGN(request.rule, app::business_key_of(settings));
  }
  if (!request.key && !request.stretch.first)
    return fail("say which record: --key KEY, --business KEY, or --partition P --offset N", Error::Kind::usage);
  return request;
}

Result<> run_trace(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto request, trace_request(context.settings));
  LAZARET_ASSIGN(const auto work, lay_groundwork(context, request.stretch, out));
  LAZARET_ASSIGN(const auto traced, watch::trace(work.desk, request, work.spans, work.waits));
  out.list(traced.fates, {"partition", "offset", "timestamp", "key", "fate", "due", "case", "detail"});
  if (traced.fates.empty())
    out.note(
        "No record or case has that key. It was never written to this topic, has expired, or is outside --since and "
        "--until.");
  if (traced.left_out > 0)
    out.note(fmt::format("{} earlier records of that key are left out; see --limit.", traced.left_out));
  if (std::ranges::contains(traced.fates, "passed", &watch::Fate::fate))
    out.note(
        "A commit does not prove that a record had its effect; `lazaret reconcile` checks that against your own data.");
  return {};
}

}  // namespace

Command trace_command() {
  return {
      .name = "trace",
      .summary = "Say what became of a key or an offset",
      .details =
          "A record is `not-read-yet`, `passed` by the group's commit, `waiting` for a retry, `quarantined`, "
          "`redriven`, `discarded` or `closed`. "
          "Finding a key reads the topic, so narrow a large one with --since or --partition.",
      .options = joined(
          {subscription_options(),
           {{.name = "key", .help = "The records with this key", .flag_only = true, .excludes = "business|offset"},
            {.name = "business",
             .value = "KEY",
             .help = "The records with this business key; see --business-key",
             .flag_only = true,
             .excludes = "offset"},
            {.name = "offset",
             .type = Type::integer,
             .help = "The record at this offset",
             .flag_only = true,
             .excludes = "since|until",
             .needs = "partition"},
            {.name = "limit",
             .type = Type::count,
             .help = "At most this many of a key's records, the latest",
             .fallback = "100",
             .flag_only = true}},
           stretch_options()}),
      .examples = {{"Was this order lost?",
                    "trace -b localhost:9092 --group billing --topic orders --key A-17 --since 2d"},
                   {"By a field of the value",
                    "trace -b localhost:9092 --group billing --topic orders --business-key /orderId --business 4711"},
                   {"An offset from a log line",
                    "trace -b localhost:9092 --group billing --topic orders --partition 7 --offset 48211"}},
      .run = run_trace};
}

}  // namespace lazaret::cli
