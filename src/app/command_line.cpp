#include "app/command_line.hpp"

#include <fmt/format.h>

#include "app/text.hpp"

namespace lazaret::app {
namespace {

/// A control character acts on a terminal when it is pasted, whatever quotes are around it.
std::string pasteable(std::string_view word) {
  if (printable(word) == word) return shell_word(word);
  std::string quoted = "$'";
  for (const char letter : word) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte >= ' ' && byte <= '~' && !std::string_view("'\\!").contains(letter);
    quoted += plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return quoted + "'";
}

}  // namespace

std::string command_line(const std::vector<std::string>& words) {
  std::string line = "lazaret";
  for (const auto& word : words) line += ' ' + pasteable(word);
  return line;
}

std::string connection_flags(const Settings& settings) {
  std::string flags;
  for (const std::string_view name : {"bootstrap-server", "namesrv", "command-config", "config", "store"}) {
    if (!settings.source(name).starts_with('-')) continue;
    for (const auto& value : settings.list(name)) flags += fmt::format(" --{} {}", name, pasteable(redact_url(value)));
  }
  return flags;
}

}  // namespace lazaret::app
