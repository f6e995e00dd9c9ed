#include <fmt/format.h>

#include "app/effective.hpp"
#include "app/isolation.hpp"
#include "app/quarantine_target.hpp"
#include "cli/watch_options.hpp"

namespace lazaret::cli {

namespace {

using Outcome = watch::Isolation::Outcome;

void conclude_isolation(const app::Context& context, const app::Isolated& done, Output& out) {
  const app::IsolateReport& report = done.report;
  const auto through = [&](std::int64_t offset) {
    std::vector<std::string> words{"isolate",
                                   "--group",
                                   report.group,
                                   "--topic",
                                   report.topic,
                                   "--partition",
                                   broker::spelled(report.partition, report.queue),
                                   "--through",
                                   std::to_string(offset)};
    for (const std::string option : {"quarantine-topic", "save-to", "business-key"}) {
      if (context.settings.has(option) && context.settings.source(option).starts_with('-'))
        words.insert(words.end(), {"--" + option, context.settings.text(option)});
    }
    return words;
  };
  if (done.outcome == Outcome::already_done) {
    out.note(fmt::format("Nothing to do: the commit is already past it, at {}.", report.committed));
    return out.hint("If the next record is in the way too", through(report.committed));
  }
  if (done.outcome == Outcome::freed) {
    out.note(fmt::format("The commit is at {}. {}", report.resume_at,
                         done.why_stop.empty() ? "The group goes on from there." : "Start the consumers again."));
    if (done.in_store)
      return out.hint("The case store has the only copy. To see it",
                      {"cases", "--topic", report.topic, "--group", report.group});
    return out.hint("To see it as a case", {"cases", "--from", report.saved_to});
  }
  auto words = through(report.resume_at - 1);
  if (report.members > 0 && !done.why_stop.empty()) {
    out.note(
        fmt::format("Group {} has {} member(s), and {}, so they must stop once. "
                    "With --wait this saves first, tells you to stop them, and commits the moment they are gone.",
                    report.group, report.members, done.why_stop));
    words.emplace_back("--wait");
  }
  words.insert(words.end(), {"--execute", "--reason", "TEXT"});
  out.hint("Nothing was changed. To go ahead", words);
}

Result<> run_isolate(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto request, app::isolate_request(context));
  LAZARET_ASSIGN(const std::shared_ptr<broker::Cluster> cluster, app::connect(context));
  LAZARET_ASSIGN(const auto done,
                 app::isolate(context, cluster, request, [&](std::string_view line) { out.note(line); }));
  out.object(done.report);
  conclude_isolation(context, done, out);
  return {};
}

}  // namespace

Command isolate_command() {
  return {.name = "isolate",
          .summary = "Save the record that a partition is stuck on, and commit past it",
          .details =
              "Works on any consumer group. It saves the record to the quarantine topic, or to the case store if it "
              "may not write there, waits for the "
              "acknowledgement, and only then moves the commit. Running it again is harmless.\n"
              "Kafka refuses a commit from outside while the group has members, so its consumers must stop once. With "
              "--wait everything else is done "
              "first, and the stop lasts only as long as a restart.\n"
              "RocketMQ 5 moves the offset of one queue under running consumers. This reports success once they have "
              "taken it.",
          .options = joined(
              {subscription_options(),
               {{.name = "partition",
                 .type = Type::partition,
                 .help = "The stuck partition",
                 .required = true,
                 .flag_only = true},
                {.name = "through",
                 .type = Type::integer,
                 .value = "OFFSET",
                 .help = "Save all from the commit to this offset, for a consumer that commits by batch",
                 .flag_only = true},
                {.name = "wait",
                 .type = Type::flag,
                 .help = "Save, then wait for the group's members to leave, or to take the new offset",
                 .flag_only = true},
                {.name = "wait-limit", .type = Type::duration, .help = "Give up waiting after this", .fallback = "15m"},
                {.name = "for",
                 .type = Type::duration,
                 .help = "Without --through, first see a live group's commit stand still for this long",
                 .fallback = "6s",
                 .flag_only = true},
                {.name = "save-to",
                 .type = Type::choice,
                 .value = "topic|store",
                 .help = "Where to save [default: the topic, or the store without the right to]"},
                {.name = "business-key",
                 .value = "RULE",
                 .help = "What names a record that is saved to the store [default: key]"},
                app::quarantine_topic_option()},
               app::display_options()}),
          .changes_data = true,
          .examples = {{"See what would be set aside",
                        "isolate -b localhost:9092 --group billing --topic orders --partition 7"},
                       {"Do it, stopping the consumers when told to",
                        "isolate -b localhost:9092 --group billing --topic orders --partition 7 --through 48211 --wait "
                        "--execute --reason 'amount is text'"}},
          .run = run_isolate};
}

}  // namespace lazaret::cli
