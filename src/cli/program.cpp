#include "cli/program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ranges>

#include "app/effective.hpp"
#include "app/text.hpp"
#include "cli/command.hpp"
#include "cli/flags.hpp"
#include "cli/help.hpp"
#include "cli/terminal.hpp"
#include "core/try.hpp"
#include "format/words.hpp"

namespace lazaret::cli {
namespace {

enum class Exit : std::uint8_t { fine = 0, failed = 1, usage = 2, problems = 3 };

Result<const Command*> find_command(const std::vector<CommandGroup>& groups, std::string_view name) {
  std::vector<std::string_view> known;
  for (const auto& group : groups) {
    for (const auto& command : group.commands) {
      if (command.name == name) return &command;
      known.push_back(command.name);
    }
  }
  if (name.starts_with('-')) return fail("options go after the command's name", Error::Kind::usage);
  return fail(fmt::format("there is no command '{}'.{}", name, format::suggestion(name, known)), Error::Kind::usage);
}

std::vector<std::string_view> process_environment() {
  std::vector<std::string_view> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

Result<> show_config(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto rows, app::effective_settings(context));
  out.list(rows, {"name", "source", "value"});
  return {};
}

Result<Exit> run_command_with(const Command& command, app::Settings settings) {
  app::Context context{.settings = std::move(settings), .log = print_log, .progress = show_progress};
  context.person = app::local_person(context.settings.text("operator"));
  if (command.changes_data) {
    context.execute = context.settings.has("execute");
    context.reason = context.settings.text("reason");
  }
  Output out(context.settings);
  const auto result = context.settings.has("show-config")
                          ? show_config(context, out)
                          : context.settings.check().and_then([&] { return command.run(context, out); });
  out.flush();
  hide_progress();
  if (result && std::ferror(stdout) != 0) return fail("standard output could not be written, so it is incomplete");
  return result.transform([&] { return out.has_problems() ? Exit::problems : Exit::fine; });
}

Result<Exit> run_command_line(const std::vector<CommandGroup>& groups, const Command& command,
                              std::vector<std::string> words) {
  const auto catalog = catalog_of(groups);
  LAZARET_ASSIGN(auto flags, parse_flags(catalog.at(command.name), std::move(words)));
  if (flags.options.contains("help")) {
    print_data(command_help(command));
    return Exit::fine;
  }
  LAZARET_ASSIGN(auto settings, app::load_settings(std::move(flags), process_environment(), catalog, command.name));
  return run_command_with(command, std::move(settings));
}

Exit report_error(const Error& error, std::string_view help_command) {
  std::string_view label = "error: ";
  for (const auto line : std::views::split(error.message, '\n')) {
    print_note(fmt::format("{}{}", std::exchange(label, ""), app::printable(std::string_view(line))));
  }
  if (error.kind != Error::Kind::usage) return Exit::failed;
  print_note(fmt::format("See `{} --help`.", help_command));
  return Exit::usage;
}

Exit dispatch(std::vector<std::string> words) {
  const auto groups = command_groups();
  if (words.size() == 2 && words.front() == "help") words = {words.back(), "--help"};
  const std::string name = words.empty() ? "help" : words.front();
  if (name == "help" || name == "--help" || name == "-h") {
    print_data(program_help(groups));
    return words.empty() ? Exit::usage : Exit::fine;
  }
  if (name == "version" || name == "--version") {
    print_data("lazaret " LAZARET_VERSION "\n");
    return Exit::fine;
  }
  const auto command = find_command(groups, name);
  if (!command) return report_error(command.error(), "lazaret");
  words.erase(words.begin());
  const auto exit = run_command_line(groups, **command, std::move(words));
  return exit ? *exit : report_error(exit.error(), "lazaret " + name);
}

}  // namespace

int run_program(std::vector<std::string> words) { return std::to_underlying(dispatch(std::move(words))); }

}  // namespace lazaret::cli
