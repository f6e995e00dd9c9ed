#include "app/effective.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/text.hpp"
#include "core/try.hpp"
#include "kafka/client/connect.hpp"
#include "kafka/properties/names.hpp"

namespace lazaret::app {
namespace {

constexpr std::string_view kBrokersProperty = "bootstrap.servers";

Result<GivenByName> given_properties(const Context& context) {
  const auto& settings = context.settings;
  GivenByName given;
  if (const auto file = settings.text("command-config"); !file.empty()) {
    const auto read = read_properties(file, context.log);
    if (!read) return std::unexpected(read.error());
    for (const auto& [name, value] : *read) given[name] = {.values = {value}, .source = file};
  }
  for (const auto& [name, setting] : settings.properties()) {
    if (const auto checked = kafka::check_property(name, setting.values.front()); !checked) {
      return fail(fmt::format("{}: {}", setting.source, checked.error().message), Error::Kind::usage);
    }
    given[kafka::usual_name(name)] = setting;
  }
  if (settings.has("bootstrap-server")) {
    given[std::string(kBrokersProperty)] = {
        .values = {fmt::to_string(fmt::join(settings.list("bootstrap-server"), ","))},
        .source = settings.source("bootstrap-server")};
  }
  return given;
}

}  // namespace

Result<std::vector<EffectiveSetting>> effective_settings(const Context& context) {
  std::vector<EffectiveSetting> rows;
  for (const auto& option : context.settings.options()) {
    if (!context.settings.has(option.name) || option.name == "show-config") continue;
    auto values = context.settings.list(option.name);
    for (auto& value : values) value = option.secret ? std::string(kRedacted) : redact_url(value);
    rows.push_back({.name = std::string(option.name),
                    .value = fmt::to_string(fmt::join(values, ",")),
                    .source = context.settings.source(option.name)});
  }
  const auto properties = given_properties(context);
  if (!properties) return std::unexpected(properties.error());
  for (const auto& [name, given] : *properties) {
    rows.push_back({.name = "kafka." + name,
                    .value = kafka::is_secret(name) ? std::string(kRedacted) : redact_url(given.values.front()),
                    .source = given.source});
  }
  return rows;
}

Result<Properties> kafka_properties(const Context& context) {
  if (context.settings.has("namesrv")) return context.settings.refuse("namesrv", "this command works on Kafka only");
  const auto given = given_properties(context);
  if (!given) return std::unexpected(given.error());
  if (!given->contains(kBrokersProperty)) {
    return fail("no broker is named. Give -b HOST:PORT, or a -F file that has bootstrap.servers", Error::Kind::usage);
  }
  Properties properties;
  for (const auto& [name, setting] : *given) properties.emplace(name, setting.values.front());
  return properties;
}

Result<std::unique_ptr<broker::Cluster>> connect(const Context& context) {
  LAZARET_ASSIGN(const auto properties, kafka_properties(context));
  return kafka::connect({}, properties, context.log);
}

}  // namespace lazaret::app
