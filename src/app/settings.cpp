#include "app/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "app/units.hpp"
#include "core/try.hpp"
#include "format/words.hpp"
#include "rocketmq/cluster/connect.hpp"

namespace lazaret::app {
namespace {

constexpr std::string_view kDefaultSource = "default";

/// Nothing if the value suits the option, or else what the option takes.
std::string expectation(const Option& option, std::string_view value) {
  const auto unless = [](bool fine, std::string_view wanted) { return std::string(fine ? "" : wanted); };
  switch (option.type) {
    case Type::text:
    case Type::path: return {};
    case Type::flag: return unless(value == "true" || value == "false", "true or false");
    case Type::choice:
      return unless(std::ranges::contains(format::split(option.value, '|'), value),
                    fmt::format("one of {}", option.value));
    case Type::integer: return unless(parse_integer(value) >= 0, "a whole number, 0 or more");
    case Type::partition:
      return unless(parse_integer(value) >= 0, "a whole number, 0 or more, or a RocketMQ queue such as broker-a:2");
    case Type::count: return unless(parse_integer(value) >= 1, "a whole number, 1 or more");
    case Type::number: return unless(parse_number(value) > 0, "a number above 0");
    case Type::duration:
      return unless(parse_duration(value).has_value(), "a duration with its unit, such as 250ms, 30s, 1h30m or 7d");
    case Type::size: return unless(parse_size(value).has_value(), "a size such as 512KiB, 64MiB or 2GB");
    case Type::time:
      return unless(parse_time(value, now()).has_value(),
                    "a time with its zone (2026-03-01T08:00Z, 2026-03-01T16:00+08:00), a date in UTC (2026-03-01), "
                    "or how long ago (2h)");
  }
  std::unreachable();
}

std::vector<std::string> normalise_values(const Option& option, const std::vector<std::string>& given) {
  std::vector<std::string> values;
  for (const auto& value : given) {
    if (option.repeat == Repeat::commas) {
      for (const auto piece : format::split(value, ',')) values.emplace_back(piece);
    } else if (option.type == Type::text || option.type == Type::path) {
      values.push_back(value);
    } else if (const auto queue = rocketmq::parse_queue_name(format::trim(value));
               queue && option.type == Type::partition) {
      values.push_back(std::to_string(*queue));
    } else {
      values.emplace_back(format::trim(value));
    }
    if (option.type == Type::choice || option.type == Type::flag) {
      for (auto& word : values) word = format::lower(word);
    }
  }
  return values;
}

Result<> check_values(const Option& option, const Given& given) {
  if (given.values.empty()) return fail(fmt::format("{} has no value", given.source), Error::Kind::usage);
  if (option.repeat == Repeat::no && given.values.size() > 1) {
    return fail(fmt::format("{} takes one value, but has {}", given.source, given.values.size()), Error::Kind::usage);
  }
  for (const auto& value : given.values) {
    if (const auto wanted = expectation(option, value); !wanted.empty()) {
      return fail(fmt::format("{} is '{}', but takes {}", given.source, value, wanted), Error::Kind::usage);
    }
  }
  return {};
}

std::optional<Given> first_given(const Option& option, const std::vector<Layer>& layers) {
  for (const auto& layer : layers) {
    if (const auto found = layer.options.find(option.name); found != layer.options.end()) return found->second;
  }
  if (option.fallback.empty()) return std::nullopt;
  return Given{.values = {std::string(option.fallback)}, .source = std::string(kDefaultSource)};
}

/// Moves each `-X key=value` to the layer's properties.
Result<> take_property_flags(Layer& flags) {
  const auto given = flags.options.find("property");
  if (given == flags.options.end()) return {};
  for (const std::string_view pair : given->second.values) {
    const auto equals = pair.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      return fail("-X takes KEY=VALUE, such as -X security.protocol=ssl", Error::Kind::usage);
    }
    flags.properties[std::string(format::trim(pair.substr(0, equals)))] = {
        .values = {std::string(pair.substr(equals + 1))}, .source = "-X"};
  }
  flags.options.erase(given);
  return {};
}

}  // namespace

Result<Settings> Settings::merge(OptionTable options, const std::vector<Layer>& layers) {
  Settings settings;
  for (const auto& option : options) {
    auto given = first_given(option, layers);
    if (!given) continue;
    given->values = normalise_values(option, given->values);
    LAZARET_TRY(check_values(option, *given));
    if (option.type == Type::flag && given->values.front() == "false") continue;
    settings.given_.options.emplace(option.name, *std::move(given));
  }
  for (const auto& layer : layers) settings.given_.properties.insert(layer.properties.begin(), layer.properties.end());
  settings.options_ = std::move(options);
  return settings;
}

Result<> Settings::check() const {
  const auto chosen = [&](std::string_view name) { return has(name) && source(name) != kDefaultSource; };
  const auto blank = [&](std::string_view name) { return format::trim(text(name)).empty(); };
  for (const auto& option : options_) {
    if (option.required && blank(option.name)) {
      const auto name = option.positional ? std::string(option.value) : source(option.name);
      return fail(fmt::format("{} is required. {}", name, option.help), Error::Kind::usage);
    }
    if (!chosen(option.name)) continue;
    if (!option.needs.empty() && blank(option.needs)) {
      return fail(fmt::format("{} needs --{}", source(option.name), option.needs), Error::Kind::usage);
    }
    for (const auto other : format::split(option.excludes, '|')) {
      if (!chosen(other)) continue;
      return fail(fmt::format("{} contradicts {}; give only one of them", source(option.name), source(other)),
                  Error::Kind::usage);
    }
  }
  return {};
}

const Given* Settings::find(std::string_view name) const {
  assert(find_option(options_, name) != nullptr);
  const auto found = given_.options.find(name);
  return found == given_.options.end() ? nullptr : &found->second;
}

bool Settings::has(std::string_view name) const { return find(name) != nullptr; }

std::string Settings::text(std::string_view name) const { return has(name) ? list(name).front() : ""; }

const std::vector<std::string>& Settings::list(std::string_view name) const {
  static const std::vector<std::string> none;
  const Given* given = find(name);
  return given == nullptr ? none : given->values;
}

std::optional<std::int64_t> Settings::integer(std::string_view name) const { return parse_integer(text(name)); }
std::optional<double> Settings::number(std::string_view name) const { return parse_number(text(name)); }
std::optional<Duration> Settings::duration(std::string_view name) const { return parse_duration(text(name)); }
std::optional<std::uint64_t> Settings::size(std::string_view name) const { return parse_size(text(name)); }
std::optional<Time> Settings::time(std::string_view name) const { return parse_time(text(name), now()); }

std::string Settings::source(std::string_view name) const {
  const Given* given = find(name);
  return given == nullptr ? fmt::format("--{}", name) : given->source;
}

std::unexpected<Error> Settings::refuse(std::string_view name, std::string_view why) const {
  return fail(fmt::format("{}: {}", source(name), why), Error::Kind::usage);
}

const Option* find_option(const OptionTable& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

Result<Settings> load_settings(Layer flags, const std::vector<std::string_view>& variables, const Catalog& catalog,
                               std::string_view command) {
  LAZARET_TRY(take_property_flags(flags));
  LAZARET_ASSIGN(auto environment, read_environment(variables, catalog, command));
  std::vector<Layer> layers{std::move(flags), std::move(environment)};

  const auto& options = catalog.at(command);
  if (const auto named = first_given(*find_option(options, "config"), layers)) {
    LAZARET_ASSIGN(auto file, read_config_file(named->values.front(), catalog, command));
    layers.push_back(std::move(file));
  }
  return Settings::merge(options, layers);
}

}  // namespace lazaret::app
