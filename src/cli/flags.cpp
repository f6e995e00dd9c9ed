#include "cli/flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/try.hpp"
#include "format/words.hpp"

namespace lazaret::cli {
namespace {

// CLI11 reads `[[]]` as an escaped `[]`, and takes the next word as the value of `--name=`. Values here are often
// JSON or empty, so such words get an end mark that no real argument can hold.
void mark_end(std::string& word) {
  if (word.ends_with("]]") || word.ends_with('=')) word += '\0';
}

std::vector<std::string> without_end_marks(std::vector<std::string> words) {
  for (auto& word : words) {
    if (word.ends_with('\0')) word.pop_back();
  }
  return words;
}

CLI::Option* declare_flag(CLI::App& parser, const app::Option& option) {
  const auto names = fmt::format("--{}{}", option.name, option.letter != 0 ? fmt::format(",-{}", option.letter) : "");
  auto* flag = option.type == app::Type::flag ? parser.add_flag(names) : parser.add_option(names);
  return flag->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// Names the flag without its value, which may be a secret.
std::unexpected<Error> unknown_flag(const app::OptionTable& options, std::string_view word) {
  const auto flag = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
  std::vector<std::string_view> known;
  for (const auto& option : options) known.push_back(option.name);
  const auto hint = flag.starts_with("--") ? format::suggestion(flag.substr(2), known, "--") : "";
  return fail(fmt::format("{} is not an option of this command.{}", flag, hint), Error::Kind::usage);
}

Result<> assign_positionals(const app::OptionTable& options, const std::vector<std::string>& words, app::Layer& layer) {
  auto word = words.begin();
  for (const auto& option : options) {
    if (!option.positional || word == words.end()) continue;
    const auto end = option.repeat == app::Repeat::no ? word + 1 : words.end();
    layer.options[std::string(option.name)] = {.values = {word, end}, .source = std::string(option.value)};
    word = end;
  }
  if (word == words.end()) return {};
  return fail(fmt::format("{} word(s) belong to no option. Put a value that has spaces in quotes", words.end() - word),
              Error::Kind::usage);
}

}  // namespace

Result<app::Layer> parse_flags(const app::OptionTable& options, std::vector<std::string> words) {
  CLI::App parser;
  parser.allow_extras();
  std::vector<std::pair<std::string_view, const CLI::Option*>> flags;
  for (const auto& option : options) {
    if (!option.positional) flags.emplace_back(option.name, declare_flag(parser, option));
  }
  std::ranges::for_each(words, mark_end);
  std::ranges::reverse(words);
  try {
    parser.parse(words);
  } catch (const CLI::CallForHelp&) {
    return app::Layer{.options = {{"help", {}}}};
  } catch (const CLI::ParseError& error) {
    return fail(error.what(), Error::Kind::usage);
  }

  app::Layer layer;
  for (const auto& [name, flag] : flags) {
    if (flag->count() == 0) continue;
    layer.options[std::string(name)] = {.values = without_end_marks(flag->results()), .source = flag->get_name()};
  }
  auto rest = without_end_marks(parser.remaining());
  const auto dashes = std::ranges::find(rest, "--");
  const auto stray =
      std::find_if(rest.begin(), dashes, [](const auto& word) { return word.size() > 1 && word[0] == '-'; });
  if (stray != dashes) return unknown_flag(options, *stray);
  if (dashes != rest.end()) rest.erase(dashes);
  LAZARET_TRY(assign_positionals(options, rest, layer));
  return layer;
}

}  // namespace lazaret::cli
