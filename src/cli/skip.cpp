#include "app/skip.hpp"

#include "app/effective.hpp"
#include "app/quarantine_target.hpp"
#include "cli/commands.hpp"
#include "core/try.hpp"

namespace lazaret::cli {
namespace {

Result<> run_skip(const app::Context& context, Output& out) {
  const auto& settings = context.settings;
  const auto partition = *settings.integer("partition");
  if (!std::in_range<std::int32_t>(partition)) return settings.refuse("partition", "there is no such partition");
  LAZARET_ASSIGN(const auto cluster, app::connect(context));
  const app::SkipRequest request{.group = settings.text("group"),
                                 .source = {settings.text("topic"), static_cast<std::int32_t>(partition)},
                                 .quarantine_topic = settings.text("quarantine-topic")};
  LAZARET_ASSIGN(const auto skip, app::skip_unreadable(context, *cluster, request));
  out.object(skip);
  if (skip.executed) {
    out.note("Start the group again. The skipped records were never handled: ask their producer to send them again.");
    return {};
  }
  if (skip.members > 0)
    out.note("Stop the group's members first: Kafka moves the offset only of a group that has none.");
  out.preview_only();
  return {};
}

}  // namespace

Command skip_command() {
  return {
      .name = "skip",
      .summary = "Move a stopped group past a batch that cannot be read",
      .details =
          "For a batch that fails its checksum or does not decompress. Its bytes cannot be saved, so a record in "
          "the quarantine topic names the skipped offsets, you and your reason. Nothing readable is skipped.\n"
          "If another replica holds a good copy, make that one the leader instead.",
      .options =
          {{.name = "group", .value = "GROUP", .help = "The group that is held up", .required = true},
           {.name = "topic",
            .value = "TOPIC",
            .help = "The topic with the damaged batch",
            .required = true,
            .flag_only = true},
           {.name = "partition", .type = Type::partition, .help = "Its partition", .required = true, .flag_only = true},
           app::quarantine_topic_option()},
      .changes_data = true,
      .examples =
          {{"See which offsets cannot be read", "skip -b localhost:9092 --group billing --topic orders --partition 3"},
           {"Skip them",
            "skip -b localhost:9092 --group billing --topic orders --partition 3 --execute --reason 'bad disk'"}},
      .run = run_skip};
}

}  // namespace lazaret::cli
