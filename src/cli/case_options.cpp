#include "cli/case_options.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lazaret::cli {

app::OptionTable joined(std::initializer_list<app::OptionTable> tables) {
  app::OptionTable all;
  for (const auto& table : tables) all.append_range(table);
  return all;
}

app::OptionTable target_options() {
  return joined({{{.name = "id",
                   .value = "ID",
                   .help = "A case, or a beginning of its id",
                   .repeat = Repeat::yes,
                   .positional = true},
                  {.name = "all", .type = Type::flag, .help = "Every case that this applies to", .flag_only = true},
                  {.name = "up-to",
                   .type = Type::integer,
                   .help = "Leave out cases collected since the preview that showed this number",
                   .flag_only = true}},
                 app::filter_options(),
                 app::source_options()});
}

Result<cases::Filter> target_of(const app::Settings& settings) {
  // Topics that a file or a variable names are not a choice that was made just now.
  return app::target_of(settings, settings.source("from").starts_with('-'));
}

app::Option redrive_window_option() {
  return {.name = "redrive-window",
          .type = Type::duration,
          .help = "Warn of cases older than handlers remember keys",
          .fallback = "30d"};
}

std::string cases_in_words(std::int64_t count) { return fmt::format("{} case{}", count, count == 1 ? "" : "s"); }

Result<> explain_nothing(const cases::Desk& desk, Output& out) {
  LAZARET_ASSIGN(const auto sources, cases::all_sources(desk));
  if (sources.empty()) {
    out.note("The store knows no dead-letter topic yet. Name one: --from TOPIC, with -b or --namesrv");
  } else if (desk.cluster && !std::ranges::contains(sources, desk.cluster->id(), &cases::Source::cluster)) {
    out.note(
        "The store has only other clusters' cases, which --offline shows. Name a topic of this one with --from TOPIC.");
  } else {
    out.note("No case matches.");
  }
  return {};
}

std::vector<std::string> with_same_target(std::string command, const app::Settings& settings) {
  std::vector<std::string> words{std::move(command)};
  words.append_range(settings.list("id"));
  if (settings.has("all")) words.emplace_back("--all");
  for (const auto& option : joined({app::filter_options(), {{.name = "from"}}})) {
    if (option.name == "state") continue;
    for (const auto& value : settings.list(option.name))
      words.insert(words.end(), {fmt::format("--{}", option.name), value});
  }
  if (words.size() == 1) words.insert(words.end(), {"--state", "fixed"});
  return words;
}

}  // namespace lazaret::cli
