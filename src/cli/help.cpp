#include "cli/help.hpp"

#include <fmt/format.h>

#include <utility>

#include "format/words.hpp"

namespace lazaret::cli {
namespace {

constexpr std::size_t kHelpColumns = 100;
constexpr std::size_t kHelpIndent = 34;

/// Wraps text that starts at column `indent`.
std::string wrap(std::string_view text, std::size_t indent) {
  std::string out;
  std::size_t column = indent;
  for (const auto word : format::split(text, ' ')) {
    if (column > indent && column + word.size() >= kHelpColumns) {
      out.append("\n").append(indent, ' ');
      column = indent;
    } else if (column > indent) {
      out += ' ';
      ++column;
    }
    out += word;
    column += word.size();
  }
  return out + '\n';
}

std::string_view value_name(const app::Option& option) {
  if (!option.value.empty()) return option.value;
  switch (option.type) {
    case Type::flag: return "";
    case Type::text:
    case Type::choice: return "TEXT";
    case Type::path: return "FILE";
    case Type::integer:
    case Type::count:
    case Type::number: return "N";
    case Type::partition: return "N|BROKER:N";
    case Type::duration: return "DURATION";
    case Type::size: return "SIZE";
    case Type::time: return "TIME";
  }
  std::unreachable();
}

std::string spelling(const app::Option& option) {
  if (option.positional) return fmt::format("{}{}", value_name(option), option.repeat == Repeat::no ? "" : "...");
  return fmt::format("--{} {}", option.name, value_name(option));
}

std::string options_help(std::string_view title, const app::OptionTable& options) {
  if (options.empty()) return {};
  auto out = fmt::format("\n{}:\n", title);
  for (const auto& option : options) {
    auto left = fmt::format("  {}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "", spelling(option));
    left += left.size() + 2 > kHelpIndent ? '\n' + std::string(kHelpIndent, ' ')
                                          : std::string(kHelpIndent - left.size(), ' ');
    auto right = std::string(option.help);
    if (option.repeat != Repeat::no && !option.positional) right += " (repeatable)";
    if (!option.fallback.empty()) right += fmt::format(" [default: {}]", option.fallback);
    out += left + wrap(right, kHelpIndent);
  }
  return out;
}

}  // namespace

std::string program_help(const std::vector<CommandGroup>& groups) {
  std::string out =
      "Lazaret stands between a broker and your handler: one bad record never blocks the others, is never\n"
      "lost, and comes back only when a person sends it.\n\nUsage: lazaret COMMAND [OPTIONS]\n";
  for (const auto& [title, commands] : groups) {
    out += fmt::format("\n{}:\n", title);
    for (const auto& command : commands) out += fmt::format("  {:<12}{}", command.name, wrap(command.summary, 14));
  }
  return out +
         "\n`lazaret COMMAND --help` gives a command's options and examples.\n"
         "Exit codes: 0 fine, 1 failed, 2 wrong usage, 3 a check found problems.\n";
}

std::string command_help(const Command& command) {
  auto out = fmt::format("{}.\n\nUsage: lazaret {}", command.summary, command.name);
  for (const auto& option : command.options) {
    if (option.required) out += ' ' + spelling(option);
    if (option.positional && !option.required) out += fmt::format(" [{}]", spelling(option));
  }
  out += " [OPTIONS]\n";
  for (const auto paragraph : format::split(command.details, '\n')) out += '\n' + wrap(paragraph, 0);
  if (!command.examples.empty()) out += "\nExamples:\n";
  for (const auto& [what, line] : command.examples) out += fmt::format("  # {}\n  lazaret {}\n", what, line);
  out += options_help("Options", command.options);
  if (command.changes_data) out += options_help("Making the change", app::change_options());
  return out + options_help("Options of every command", app::common_options()) +
         "\nA setting --some-name can also be LAZARET_SOME_NAME in the environment, or some-name in the --config\n"
         "file. A flag wins over the environment, and the environment over the file.\n";
}

}  // namespace lazaret::cli
