// Kafka's config providers, with which teams keep secrets out of the file itself.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "format/words.hpp"
#include "kafka/properties/draft.hpp"
#include "kafka/properties/small_file.hpp"

namespace lazaret::kafka {
namespace {

Result<std::string> value_in_file(const std::string& path, std::string_view key) {
  const auto text = read_small_text(path);
  if (!text) return text;
  const auto lines = parse_property_lines(*text, Backslash::escapes);
  if (!lines) return fail(fmt::format("{}:{}", path, lines.error().message));
  for (const auto& line : *lines | std::views::reverse) {
    if (line.name == key) return line.value;
  }
  return fail(fmt::format("{} has no {}", path, key));
}

/// `reference` is `path:key`, or a variable's name.
Result<std::string> provided_value(std::string_view provider_class, std::string_view reference) {
  const std::string path(reference.substr(0, reference.rfind(':')));
  const std::string key(reference.substr(reference.rfind(':') + 1));
  if (provider_class.ends_with(".FileConfigProvider")) return value_in_file(path, key);
  if (provider_class.ends_with(".DirectoryConfigProvider")) return read_small_file(fmt::format("{}/{}", path, key));
  if (!provider_class.ends_with(".EnvVarConfigProvider")) {
    return fail(fmt::format("{} is Java code; Kafka's file, directory and environment providers work", provider_class));
  }
  const char* value = std::getenv(key.c_str());
  if (value == nullptr) return fail(fmt::format("the environment variable {} is not set", key));
  return value;
}

Result<std::string> with_provided_values(std::string_view text, const Properties& providers) {
  std::string out;
  for (auto open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const auto close = text.find('}', open);
    if (close == std::string_view::npos) break;
    const auto inside = text.substr(open + 2, close - open - 2);
    const auto name = format::lower(inside.substr(0, inside.find(':')));
    const auto provider = providers.find(fmt::format("config.providers.{}.class", name));
    if (provider != providers.end() && inside.contains(':')) {
      auto value = provided_value(provider->second, inside.substr(name.size() + 1));
      if (!value) return value;
      out.append(text.substr(0, open)).append(format::trim(*value));
    } else if (inside.contains(':') && (name == "file" || name == "env" || name == "dir" || name == "directory")) {
      return fail(fmt::format("it refers to a provider, but config.providers.{}.class is not set", name));
    } else {
      out += text.substr(0, close + 1);  // As in Java: a password may look like a reference.
    }
    text.remove_prefix(close + 1);
  }
  return out.append(text);
}

}  // namespace

Result<> resolve_providers(Draft& draft) {
  Properties providers;
  for (const auto& [name, line] : draft.lines) {
    if (name.starts_with("config.providers")) providers[name] = line.value;
  }
  for (const auto& [name, value] : providers) draft.take(name);
  for (auto& [name, line] : draft.lines) {
    auto resolved = with_provided_values(line.value, providers);
    if (!resolved) return draft.refuse(line, resolved.error().message);
    line.value = *std::move(resolved);
  }
  return {};
}

}  // namespace lazaret::kafka
