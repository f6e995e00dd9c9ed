// Shell completions, from the table of commands.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "format/words.hpp"

namespace lazaret::cli {
namespace {

std::string choices_of(const app::Option& option) {
  return option.type == Type::choice ? fmt::to_string(fmt::join(format::split(option.value, '|'), " ")) : "";
}

/// Some options are text because `-` means standard input.
bool names_a_file(const app::Option& option) { return option.type == Type::path || option.value == "FILE"; }

/// All three shells read this as one word, as long as it has no backslash before a quote.
std::string in_quotes(std::string_view text) {
  return fmt::format("'{}'", boost::replace_all_copy(std::string(text), "'", "'\\''"));
}

std::string bash_case(const Command& command) {
  std::string words;
  std::string values;
  for (const auto& option : all_options(command)) {
    words += ' ' + (option.positional ? choices_of(option) : fmt::format("--{}", option.name));
    if (option.positional || option.type == Type::flag) continue;
    values += fmt::format(
        "        --{}{}) {} ;;\n", option.name, option.letter != 0 ? fmt::format(" | -{}", option.letter) : "",
        names_a_file(option) ? "compopt -o default; return" : "words=" + in_quotes(choices_of(option)));
  }
  return fmt::format("    {})\n      words='--help{}'\n      case $previous in\n{}      esac ;;\n", command.name, words,
                     values);
}

std::string bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const auto& command : commands) {
    names += fmt::format(" {}", command.name);
    cases += bash_case(command);
  }
  return fmt::format(R"(_lazaret() {{
  local words='' previous=$3
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then words='help version{}'; else case ${{COMP_WORDS[1]}} in
{}  esac; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -F _lazaret lazaret
)",
                     names, cases);
}

std::string zsh_spec(const app::Option& option) {
  std::string action = names_a_file(option) ? "_files" : " ";
  if (option.type == Type::choice) action = fmt::format("({})", choices_of(option));
  const std::string_view many = option.repeat == Repeat::no ? "" : "*";
  if (option.positional) return in_quotes(fmt::format("{}:{}:{}", many, option.name, action));
  const auto help = boost::replace_all_copy(std::string(option.help), "]", "\\]");
  const bool bare = option.type == Type::flag;
  const auto rest = fmt::format("[{}]{}", help, bare ? "" : fmt::format(":{}:{}", option.name, action));
  auto spec = in_quotes(fmt::format("{}--{}{}{}", many, option.name, bare ? "" : "=", rest));
  return option.letter == 0 ? spec : spec + ' ' + in_quotes(fmt::format("{}-{}+{}", many, option.letter, rest));
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const auto& command : commands) {
    names += fmt::format("  {}\n", in_quotes(fmt::format("{}:{}", command.name, command.summary)));
    cases += fmt::format("  {}) _arguments --help", command.name);
    for (const auto& option : all_options(command)) cases += " \\\n    " + zsh_spec(option);
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef lazaret
local -a names=(
{})
if ((CURRENT == 2)) || [[ $words[2] == help ]]; then _describe command names; return; fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fish_arguments(const app::Option& option) {
  std::string out = option.positional ? "" : fmt::format(" -l {}", option.name);
  if (option.letter != 0) out += fmt::format(" -s {}", option.letter);
  if (option.type != Type::flag && !option.positional) out += " -r";
  if (names_a_file(option))
    out += " -F";
  else
    out += " -f";
  if (option.type == Type::choice) out += " -a " + in_quotes(choices_of(option));
  return out + " -d " + in_quotes(option.help);
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string out =
      "function __lazaret_is\n  set -l words (commandline -opc)\n  test \"$words[2]\" = $argv[1]\nend\n"
      "complete -c lazaret -f\n";
  for (const auto& command : commands) {
    out += fmt::format("complete -c lazaret -n __fish_use_subcommand -a {} -d {}\n", command.name,
                       in_quotes(command.summary));
    for (const auto& option : all_options(command))
      out += fmt::format("complete -c lazaret -n '__lazaret_is {}'{}\n", command.name, fish_arguments(option));
  }
  return out;
}

Result<> print_completion(const app::Context& context, Output& /*out*/) {
  std::vector<Command> commands;
  for (const auto& group : command_groups()) commands.append_range(group.commands);
  const auto shell = context.settings.text("shell");
  print_data((shell == "bash" ? bash_completion : (shell == "zsh" ? zsh_completion : fish_completion))(commands));
  return {};
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a shell's completion script",
          .options = {{.name = "shell",
                       .type = Type::choice,
                       .value = "bash|zsh|fish",
                       .help = "The shell",
                       .required = true,
                       .positional = true}},
          .examples = {{"For bash", "completion bash > ~/.local/share/bash-completion/completions/lazaret"},
                       {"For zsh, into a directory of $fpath", "completion zsh > ~/.zfunc/_lazaret"},
                       {"For fish", "completion fish > ~/.config/fish/completions/lazaret.fish"}},
          .run = print_completion};
}

}  // namespace lazaret::cli
