#include "app/waiting.hpp"

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "app/effective.hpp"
#include "app/quarantine_target.hpp"
#include "cli/commands.hpp"
#include "core/try.hpp"
#include "kafka/log/entry.hpp"

namespace lazaret::cli {
namespace {

using app::WaitingAction;

void conclude_waiting(const app::Context& context, const app::WaitingRequest& request,
                      const app::WaitingSummary& summary, Output& out) {
  for (const auto& topic : summary.topics_without_log) {
    out.note(fmt::format("There is no topic {}, so Lazaret has not run group {} on {}. Check the names.",
                         kafka::retry_topic(topic, request.group), request.group, topic));
  }
  if (summary.selected == 0) return out.note("No waiting record was found.");
  const bool quarantine = request.action == WaitingAction::quarantine_now;
  if (summary.unowned > 0 && !quarantine) {
    out.note(
        fmt::format("warning: no Lazaret member of group {} owns {} of these, so nothing will retry them. Start "
                    "one, or turn them into cases with --quarantine-now.",
                    request.group, summary.unowned));
  }
  if (request.action == WaitingAction::list) return out.note(fmt::format("{} waiting.", summary.selected));
  out.note(fmt::format("{} {} {}.", summary.selected, context.execute ? (quarantine ? "were" : "will be") : "would be",
                       quarantine ? "quarantined" : "retried now, each key's in order"));
  if (!context.execute) return out.preview_only();
  if (!quarantine) return;
  for (const auto& topic : request.topics) {
    out.hint("To see them as cases",
             {"cases", "--from", kafka::quarantine_topic(request.quarantine_topic, topic, request.group)});
  }
}

Result<> run_waiting(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto request, app::waiting_request(context.settings));
  LAZARET_ASSIGN(const auto cluster, app::connect(context));
  out.begin_list({"topic", "partition", "offset", "key", "state", "due", "attempts", "reason"});
  LAZARET_ASSIGN(const auto summary,
                 app::waiting(context, *cluster, request, [&](const auto& record) { out.row(record); }));
  out.end_list();
  conclude_waiting(context, request, summary, out);
  return {};
}

}  // namespace

Command waiting_command() {
  const auto display = app::display_options();
  return {
      .name = "waiting",
      .summary = "List the records that wait for a retry; retry or quarantine them now",
      .details =
          "Reads the group's retry log, so no consumer needs to run. A record is `delayed` until its time, then "
          "`due`; one that is `behind` has not failed, and waits for an earlier record of its key.",
      .options = {{.name = "group", .value = "GROUP", .help = "The consumer group", .required = true},
                  {.name = "topic",
                   .value = "TOPIC",
                   .help = "A topic that it reads",
                   .repeat = Repeat::commas,
                   .required = true},
                  {.name = "partition", .type = Type::partition, .help = "Only this partition", .flag_only = true},
                  {.name = "offset",
                   .type = Type::integer,
                   .help = "Only this offset",
                   .flag_only = true,
                   .needs = "partition"},
                  {.name = "key", .help = "Only this record key", .flag_only = true},
                  {.name = "error", .help = "Only those whose last failure's reason has this text", .flag_only = true},
                  {.name = "limit", .type = Type::count, .help = "At most this many", .flag_only = true},
                  {.name = "retry-now",
                   .type = Type::flag,
                   .help = "End their wait",
                   .flag_only = true,
                   .excludes = "quarantine-now"},
                  {.name = "quarantine-now",
                   .type = Type::flag,
                   .help = "Quarantine them, which frees their keys",
                   .flag_only = true},
                  app::quarantine_topic_option(),
                  *app::find_option(display, "mask"),
                  *app::find_option(display, "unmask")},
      .changes_data = true,
      .examples =
          {{"See what waits, and until when", "waiting -b localhost:9092 --group billing --topic orders"},
           {"The database is back",
            "waiting -b localhost:9092 --group billing --topic orders --retry-now --execute --reason 'db is up'"},
           {"Preview giving up on one key",
            "waiting -b localhost:9092 --group billing --topic orders --key A-17 --quarantine-now"}},
      .run = run_waiting};
}

}  // namespace lazaret::cli
