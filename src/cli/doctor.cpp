#include "app/doctor.hpp"

#include <fmt/format.h>

#include "app/effective.hpp"
#include "app/quarantine_target.hpp"
#include "app/text.hpp"
#include "cli/terminal.hpp"
#include "cli/watch_options.hpp"

namespace lazaret::cli {
namespace {

/// Not a table, which would cut a fix that is meant to be pasted.
void print_findings(std::span<const watch::Finding> findings) {
  for (const watch::Finding& each : findings) {
    const auto level = each.level == watch::Finding::Level::problem ? "PROBLEM" : name(each.level);
    print_data(fmt::format("{:8} {:12} {}{}{}\n", level, each.check, app::printable(each.subject),
                           each.subject.empty() ? "" : ": ", app::printable(each.finding)));
    if (!each.fix.empty()) print_data(fmt::format("{:21} fix: {}\n", "", app::printable(each.fix)));
  }
}

Result<> run_doctor(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  if (!settings.has("group") && !settings.has("topic") && !settings.has("from"))
    return fail("say what to examine: --group GROUP, --topic TOPIC or --from DEAD_LETTER_TOPIC", Error::Kind::usage);
  LAZARET_ASSIGN(const auto cluster, app::connect(context));
  const watch::Patient patient{.group = settings.text("group"),
                               .topics = settings.list("topic"),
                               .reconcile_every = *settings.duration("reconcile-every"),
                               .redrive_window = *settings.duration("redrive-window"),
                               .dedup_ttl = settings.duration("dedup-ttl"),
                               .command = [&](const auto& words) { return out.command_line(words); }};
  LAZARET_ASSIGN(const auto findings, app::examine(context, *cluster, patient, *settings.duration("for")));
  if (out.is_table()) {
    print_findings(findings);
  } else {
    out.list(findings);
  }
  if (std::ranges::contains(findings, watch::Finding::Level::problem, &watch::Finding::level)) out.found_problems();
  return {};
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Find what is wrong with a group or its set-up, and how to fix it",
      .details =
          "For a group it asks: is the lag global or local, is one cause repeating, is a record stuck, is the "
          "dependency failing, are retries or dead letters piling up.\n"
          "For its topics: could a stall be detected, stopped, traced, recovered and redriven, is there no loop, and "
          "are retention, size and replication enough. "
          "It changes nothing, and exits with 3 if it finds a problem.",
      .options =
          {{.name = "group", .value = "GROUP", .help = "The consumer group"},
           {.name = "topic",
            .value = "TOPIC",
            .help = "A topic [default: all that the group reads]",
            .repeat = Repeat::commas},
           {.name = "from",
            .value = "TOPIC",
            .help = "A dead-letter topic, beside those of the usual names",
            .repeat = Repeat::commas},
           window_option(),
           {.name = "reconcile-every", .type = Type::duration, .help = "How often you reconcile", .fallback = "7d"},
           {.name = "dedup-ttl",
            .type = Type::duration,
            .help = "How long the handler remembers what it has processed"},
           {.name = "redrive-window",
            .type = Type::duration,
            .help = "How late a record may still be redriven",
            .fallback = "30d"},
           app::quarantine_topic_option()},
      .examples = {{"The lag is rising", "doctor -b localhost:9092 --group billing"},
                   {"Before going live",
                    "doctor -b localhost:9092 --topic orders --from orders.dead --reconcile-every 1d --dedup-ttl 45d"}},
      .run = run_doctor};
}

}  // namespace lazaret::cli
