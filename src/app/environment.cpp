// Settings from LAZARET_* variables, and the check of names that the file shares.

#include <fmt/format.h>

#include <algorithm>

#include "app/settings.hpp"
#include "core/try.hpp"
#include "format/words.hpp"

namespace lazaret::app {
namespace {

constexpr std::string_view kVariablePrefix = "LAZARET_";
constexpr std::string_view kPropertyPrefix = "LAZARET_X_";

/// Kubernetes gives every pod variables such as LAZARET_PORT and LAZARET_SERVICE_HOST for a service named lazaret.
/// The other two prefixes belong to the project's own scripts and tests.
bool is_foreign_variable(std::string_view name) {
  return name.contains("_SERVICE_") || name.ends_with("_PORT") || name.contains("_PORT_") ||
         name.starts_with("LAZARET_DEV_") || name.starts_with("LAZARET_TEST_");
}

std::string respell(std::string_view name, char separator) {
  std::string spelled = format::lower(name);
  std::ranges::replace(spelled, '_', separator);
  return spelled;
}

}  // namespace

const Option* find_stored_option(const OptionTable& options, std::string_view name) {
  const Option* option = find_option(options, name);
  return option == nullptr || option->flag_only || option->positional ? nullptr : option;
}

Result<> check_stored_name(const Catalog& catalog, std::string_view name, std::string_view source) {
  std::vector<std::string_view> known;
  for (const auto& [command, options] : catalog) {
    if (find_stored_option(options, name) != nullptr) return {};
    for (const auto& option : options) known.push_back(option.name);
  }
  if (std::ranges::contains(known, name)) {
    return fail(fmt::format("{} can only be given on the command line", source), Error::Kind::usage);
  }
  return fail(fmt::format("{} is not a known setting.{}", source, format::suggestion(name, known)), Error::Kind::usage);
}

Result<Layer> read_environment(const std::vector<std::string_view>& variables, const Catalog& catalog,
                               std::string_view command) {
  Layer layer;
  for (const auto variable : variables) {
    const auto name = variable.substr(0, variable.find('='));
    const auto value = variable.substr(std::min(name.size() + 1, variable.size()));
    if (!name.starts_with(kVariablePrefix) || format::trim(value).empty()) continue;
    Given given{.values = {std::string(value)}, .source = std::string(name)};
    if (name.starts_with(kPropertyPrefix)) {
      layer.properties.emplace(respell(name.substr(kPropertyPrefix.size()), '.'), std::move(given));
      continue;
    }
    if (is_foreign_variable(name)) continue;
    const auto setting = respell(name.substr(kVariablePrefix.size()), '-');
    LAZARET_TRY(check_stored_name(catalog, setting, name));
    const Option* option = find_stored_option(catalog.at(command), setting);
    if (option == nullptr) continue;
    if (option->repeat != Repeat::no) {
      const auto lines = format::split(value, '\n');
      given.values.assign(lines.begin(), lines.end());
    }
    layer.options.emplace(setting, std::move(given));
  }
  return layer;
}

}  // namespace lazaret::app
