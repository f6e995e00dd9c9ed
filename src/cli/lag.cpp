#include "app/lag.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ranges>
#include <thread>

#include "app/effective.hpp"
#include "app/text.hpp"
#include "app/units.hpp"
#include "cli/terminal.hpp"
#include "cli/watch_options.hpp"

namespace lazaret::cli {
namespace {

using watch::Diagnosis;

void explain_stuck(std::span<const app::LagRow> rows, Output& out) {
  int left = 3;
  for (const app::LagRow& row : rows) {
    if (row.status != Diagnosis::stuck || !row.record || left-- <= 0) continue;
    const app::RecordView& record = *row.record;
    const auto partition = broker::spelled(row.partition, row.queue);
    out.note("");
    out.note(fmt::format("{}[{}] is stuck on offset {}, written at {}{}:", row.topic, partition, record.offset,
                         app::format_time(record.timestamp),
                         row.client.empty() ? "" : fmt::format(", in {} on {}", row.client, row.host)));
    out.note("  key:   " + app::clip(app::printable(record.key.value_or("(null)")), 200));
    out.note(fmt::format("  value: {} bytes, {}", record.bytes, record.form));
    int lines = 12;
    for (const auto line : std::views::split(record.value, '\n')) {
      if (lines-- > 0) out.note(fmt::format("    {}", std::string_view(line)));
    }
    out.hint("To set it aside", {"isolate", "--group", row.group, "--topic", row.topic, "--partition", partition,
                                 "--through", std::to_string(record.offset)});
  }
}

void print_lag(const app::Settings& settings, std::span<const app::LagRow> rows, Output& out) {
  std::vector<std::string> columns{"topic",  "partition", "committed", "end",   "lag",
                                   "status", "for",       "delay",     "drain", "note"};
  if (settings.list("group").size() != 1) columns.insert(columns.begin(), "group");
  out.list(rows, columns);
  if (rows.empty()) out.note("No consumer group was found.");
  if (out.is_table()) explain_stuck(rows, out);
  out.flush();
}

Result<> keep_watching(const app::Context& context, watch::Watcher& watcher, broker::Cluster& cluster,
                       const cases::Display& display, Output& out) {
  LAZARET_TRY(watcher.pass());
  if (!watcher.troubles().empty()) return std::unexpected(watcher.troubles().front());
  for (Result<> passed; std::ferror(stdout) == 0; passed = watcher.pass()) {
    if (passed) {
      const auto rows = app::lag_rows(cluster, watcher.readings(), display);
      if (out.is_table())
        print_data(fmt::format("{}{}\n", isatty(STDOUT_FILENO) != 0 ? "\x1b[H\x1b[2J" : "\n", app::format_time(now())));
      print_lag(context.settings, rows, out);
    } else {
      out.note("warning: " + passed.error().message);
    }
    std::this_thread::sleep_for(std::clamp<Duration>(*context.settings.duration("for") / 5,
                                                     std::chrono::milliseconds(500), std::chrono::seconds(2)));
  }
  return {};
}

Result<> run_lag(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  const watch::Scope scope{.groups = settings.list("group"), .topics = settings.list("topic")};
  const Duration window = *settings.duration("for");
  if (settings.has("watch") && settings.text("output") == "json")
    return settings.refuse("watch", "it never ends, so it needs --output jsonl or table");
  if (settings.has("watch") && window == Duration{}) return settings.refuse("for", "with --watch it must be above 0");
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  LAZARET_ASSIGN(const auto cluster, app::connect(context));
  if (settings.has("watch")) {
    watch::Watcher watcher(*cluster, scope, app::halt_of, window);
    return keep_watching(context, watcher, *cluster, display, out);
  }
  LAZARET_ASSIGN(const auto readings, app::watch_for(context, *cluster, scope, window));
  print_lag(settings, app::lag_rows(*cluster, readings, display), out);
  const auto is_fine = [](const watch::Reading& each) {
    return std::ranges::contains(
        std::array{Diagnosis::ok, Diagnosis::backlog, Diagnosis::no_commit, Diagnosis::unknown}, each.status);
  };
  if (settings.has("check") && !std::ranges::all_of(readings, is_fine)) out.found_problems();
  return {};
}

}  // namespace

Command lag_command() {
  return {
      .name = "lag",
      .summary = "Show each partition's lag, and whether it is stuck",
      .details =
          "Works on any consumer group, without joining it. It watches for a while, because one look cannot tell a "
          "stuck partition from a busy one.\n"
          "`stuck`: a member holds it, a record waits, and the commit has not moved. `backlog`: it moves, and is "
          "behind. `stopped`: no member holds it. "
          "`open-transaction`: a producer's transaction holds readers back. `offsets-gone`: the commit is outside what "
          "the broker has. "
          "`paused` and `blocked`: a Lazaret consumer says so.",
      .options = joined(
          {{{.name = "group", .value = "GROUP", .help = "A consumer group [default: all]", .repeat = Repeat::commas},
            {.name = "topic", .value = "TOPIC", .help = "Only this topic", .repeat = Repeat::commas, .flag_only = true},
            window_option(),
            {.name = "watch", .type = Type::flag, .help = "Refresh until interrupted", .flag_only = true},
            {.name = "check",
             .type = Type::flag,
             .help = "Exit with 3 if a partition is not moving",
             .flag_only = true,
             .excludes = "watch"}},
           app::display_options()}),
      .examples = {{"Which partition is stuck?", "lag -b localhost:9092 --group billing"},
                   {"On RocketMQ", "lag --namesrv localhost:9876 --group billing"},
                   {"Kafka Streams commits every 30 seconds", "lag -b localhost:9092 --group enricher --for 45s"},
                   {"The numbers of every group, at once", "lag -b localhost:9092 --for 0 --output json"}},
      .run = run_lag};
}

}  // namespace lazaret::cli
