// Settings from the TOML file.

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "app/settings.hpp"
#include "core/try.hpp"
#include "format/words.hpp"
#include "kafka/properties/small_file.hpp"

namespace lazaret::app {
namespace {

Result<toml::table> parse_toml(const std::string& path) {
  LAZARET_ASSIGN(const auto text, kafka::read_small_text(path));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    // The description ends by quoting what it saw, which may be a password without its quotes.
    const auto description = error.description().substr(0, error.description().find(", saw"));
    return fail(fmt::format("{}:{}:{} is not valid TOML: {}. Text, durations and sizes go in quotes", path,
                            error.source().begin.line, error.source().begin.column, description),
                Error::Kind::usage);
  }
}

class ConfigReader {
 public:
  ConfigReader(std::string path, const Catalog& catalog, std::string_view command)
      : path_(std::move(path)), catalog_(&catalog), command_(command) {}

  Result<Layer> read(const toml::table& root) {
    LAZARET_TRY(read_options(root, *catalog_, true));
    for (const auto& [key, node] : root) {
      if (!node.is_table()) continue;
      LAZARET_TRY(read_section(key.str(), *node.as_table()));
    }
    return std::move(layer_);
  }

 private:
  [[nodiscard]] std::string source_of(std::string_view key, const toml::node& node) const {
    return fmt::format("{} at {}:{}", key, path_, node.source().begin.line);
  }

  Result<> read_section(std::string_view name, const toml::table& table) {
    const auto section = format::lower(name);
    if (section == "kafka" || section == "rocketmq") return read_client_properties(table, "");
    if (const auto found = catalog_->find(section); found != catalog_->end())
      return read_options(table, {*found}, false);
    std::vector<std::string_view> known{"kafka", "rocketmq"};
    for (const auto& [command, options] : *catalog_) known.push_back(command);
    return fail(fmt::format("{} is neither [kafka], [rocketmq] nor a command.{}",
                            source_of(fmt::format("[{}]", name), table), format::suggestion(section, known)),
                Error::Kind::usage);
  }

  /// TOML reads `sasl.username = ""` as nested tables, so their names are joined again.
  Result<> read_client_properties(const toml::table& table, const std::string& prefix) {
    for (const auto& [key, node] : table) {
      const auto name = prefix + format::lower(key.str());
      if (node.is_table()) {
        LAZARET_TRY(read_client_properties(*node.as_table(), name + "."));
        continue;
      }
      LAZARET_ASSIGN(auto given, given_by(name, node));
      if (node.is_array()) return fail(fmt::format("{} takes one value", given.source), Error::Kind::usage);
      layer_.properties.insert_or_assign(name, std::move(given));
    }
    return {};
  }

  Result<> read_options(const toml::table& table, const Catalog& scope, bool top_level) {
    GivenByName seen;
    for (const auto& [key, node] : table) {
      if (top_level && node.is_table()) continue;
      auto name = format::lower(key.str());
      std::ranges::replace(name, '_', '-');
      LAZARET_TRY(check_stored_name(scope, name, source_of(key.str(), node)));
      LAZARET_ASSIGN(auto given, given_by(key.str(), node));
      if (name == "config") return fail(given.source + " cannot name another file", Error::Kind::usage);
      if (const auto [other, fresh] = seen.emplace(name, given); !fresh) {
        return fail(fmt::format("{} repeats {}", given.source, other->second.source), Error::Kind::usage);
      }
      if (scope.contains(command_)) keep(name, std::move(given));
    }
    return {};
  }

  void keep(const std::string& name, Given given) {
    const Option* option = find_stored_option(catalog_->at(command_), name);
    if (option == nullptr) return;
    for (auto& value : given.values) {
      if (option->type == Type::path && !value.contains("://"))
        value = std::filesystem::path(path_).parent_path() / value;
    }
    layer_.options.insert_or_assign(name, std::move(given));
  }

  [[nodiscard]] Result<Given> given_by(std::string_view key, const toml::node& node) const {
    Given given{.values = {}, .source = source_of(key, node)};
    std::vector<const toml::node*> items;
    if (const auto* array = node.as_array()) {
      for (const auto& item : *array) items.push_back(&item);
    } else {
      items.push_back(&node);
    }
    for (const toml::node* item : items) {
      if (!item->is_value()) return fail(given.source + " takes a value or an array of values", Error::Kind::usage);
      given.values.push_back(text_of(*item));
    }
    return given;
  }

  static std::string text_of(const toml::node& value) {
    if (const auto* text = value.as_string()) return text->get();
    if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
    if (const auto* real = value.as_floating_point()) return fmt::to_string(real->get());
    if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
    std::ostringstream calendar;
    if (const auto* moment = value.as_date_time()) calendar << moment->get();
    if (const auto* date = value.as_date()) calendar << date->get();
    if (const auto* clock = value.as_time()) calendar << clock->get();
    return calendar.str();
  }

  std::string path_;
  const Catalog* catalog_;
  std::string_view command_;
  Layer layer_;
};

}  // namespace

Result<Layer> read_config_file(const std::string& path, const Catalog& catalog, std::string_view command) {
  LAZARET_ASSIGN(const auto root, parse_toml(path));
  return ConfigReader(path, catalog, command).read(root);
}

}  // namespace lazaret::app
