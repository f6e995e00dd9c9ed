#include "app/effective.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/text.hpp"
#include "core/try.hpp"
#include "format/words.hpp"
#include "kafka/client/connect.hpp"
#include "kafka/properties/names.hpp"
#include "kafka/properties/small_file.hpp"
#include "kafka/properties/syntax.hpp"
#include "rocketmq/cluster/connect.hpp"

namespace lazaret::app {
namespace {

constexpr std::string_view kBrokersProperty = "bootstrap.servers";

std::string letters_of(std::string_view name) {
  std::string letters = format::lower(name);
  std::erase_if(letters, [](char letter) { return std::string_view("._-").contains(letter); });
  return letters;
}

/// Whatever is not known to be harmless, so that a mistyped name gives no secret away.
bool is_rocketmq_secret(std::string_view name) {
  const std::string letters = letters_of(name);
  return letters != "securityprotocol" && letters != "requesttimeoutms" && !letters.ends_with("location") &&
         !letters.ends_with("algorithm");
}

/// A property has several spellings, so that of the stronger source replaces any other.
Result<GivenByName> given_to_rocketmq(const Settings& settings) {
  GivenByName given;
  const auto give = [&](const std::string& name, Given setting) {
    std::erase_if(given, [&](const auto& each) { return letters_of(each.first) == letters_of(name); });
    given[name] = std::move(setting);
  };
  if (const auto file = settings.text("command-config"); !file.empty()) {
    LAZARET_ASSIGN(const auto text, kafka::read_small_text(file));
    const auto lines = kafka::parse_property_lines(text, kafka::Backslash::literal);
    if (!lines) return fail(fmt::format("{}: {}", file, lines.error().message), Error::Kind::usage);
    for (const auto& line : *lines) give(line.name, {.values = {line.value}, .source = file});
  }
  for (const auto& [name, setting] : settings.properties()) give(name, setting);
  return given;
}

Properties values_of(const GivenByName& given) {
  Properties properties;
  for (const auto& [name, setting] : given) properties.emplace(name, setting.values.front());
  return properties;
}

Result<GivenByName> given_properties(const Context& context) {
  const auto& settings = context.settings;
  if (settings.has("namesrv")) return given_to_rocketmq(settings);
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
  const bool rocketmq = context.settings.has("namesrv");
  for (const auto& [name, given] : *properties) {
    const bool secret = rocketmq ? is_rocketmq_secret(name) : kafka::is_secret(name);
    rows.push_back({.name = (rocketmq ? "rocketmq." : "kafka.") + name,
                    .value = secret ? std::string(kRedacted) : redact_url(given.values.front()),
                    .source = given.source});
  }
  return rows;
}

Result<Properties> kafka_properties(const Context& context) {
  if (context.settings.has("namesrv")) return context.settings.refuse("namesrv", "this command works on Kafka only");
  const auto given = given_properties(context);
  if (!given) return std::unexpected(given.error());
  if (!given->contains(kBrokersProperty)) {
    return fail("no broker is named. Give -b HOST:PORT, a -F file that has bootstrap.servers, or --namesrv HOST:PORT",
                Error::Kind::usage);
  }
  return values_of(*given);
}

Result<Properties> rocketmq_properties(const Context& context) {
  return given_to_rocketmq(context.settings).transform(values_of);
}

Result<std::unique_ptr<broker::Cluster>> connect(const Context& context) {
  if (context.settings.has("namesrv")) {
    LAZARET_ASSIGN(const auto properties, rocketmq_properties(context));
    return rocketmq::Client::open(context.settings.text("namesrv"), properties).and_then(rocketmq::connect);
  }
  LAZARET_ASSIGN(const auto properties, kafka_properties(context));
  return kafka::connect({}, properties, context.log);
}

}  // namespace lazaret::app
