#include "server/api/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/case_desk.hpp"
#include "format/bytes.hpp"
#include "format/json_spans.hpp"
#include "format/words.hpp"

namespace lazaret::api {
namespace {

constexpr std::size_t kLargestRequest = 16 << 20;
constexpr std::size_t kLargestSignIn = 1024;
constexpr std::size_t kMostValues = 1000;
constexpr std::int64_t kLargestPage = 1000;

constexpr auto kBulkyOptions = std::to_array<std::string_view>({"value", "value-base64", "set", "processed"});
constexpr auto kByteOptions = std::to_array<std::string_view>({"value", "key", "business", "text", "header"});

/// A filter on what one may not see would still tell it, a guess at a time.
constexpr auto kPayloadFilters = std::to_array<std::string_view>({"key", "business", "header", "text", "error"});

/// What a request takes over from the server's own settings, beside the common options.
constexpr auto kServerOptions =
    std::to_array<std::string_view>({"mask", "decoder", "quarantine-topic", "business-key", "redrive-window"});

const app::OptionTable& own_options() {
  using app::Type;
  static const app::OptionTable options{
      {.name = "limit", .type = Type::count, .fallback = "50"},
      {.name = "after"},
      {.name = "span", .type = Type::duration, .fallback = "24h"},
      {.name = "partition", .type = Type::integer},
      {.name = "revision", .type = Type::integer},
      {.name = "background", .type = Type::flag},
      {.name = "value-base64", .excludes = "value|set|remove|null|revert"},
      {.name = "processed"},
      {.name = "expires", .type = Type::duration},
      {.name = "secret", .help = "It is a token, or the secret of a link", .required = true},
      {.name = "name", .help = "It names the token's holder", .required = true},
  };
  return options;
}

std::string replaced(std::string_view name, char from, char to) {
  std::string spelled(name);
  std::ranges::replace(spelled, from, to);
  return spelled;
}

class ParameterReader {
 public:
  ParameterReader(Call& call, const Route& route) : call_(call), route_(route) {
    const auto command = route.command.substr(0, route.command.find(' '));
    table_ = command.empty() ? app::common_options() : call.grounds.catalog.at(command);
    for (const auto word : format::split(route.takes, ' ')) {
      if (word == "FILTER") {
        for (const auto& option : app::filter_options()) shared_.push_back(option.name);
        shared_.emplace_back("from");
      } else if (word.starts_with('+')) {
        own_.push_back(word.substr(1));
        std::erase_if(table_, [&](const app::Option& option) { return option.name == own_.back(); });
        table_.push_back(*app::find_option(own_options(), own_.back()));
      } else {
        shared_.push_back(word);
      }
    }
    // The path gives these.
    for (app::Option& option : table_) option.required = option.required && !option.positional;
  }

  Result<> read(const http::Request& request) {
    if (request.method == "POST" && !request.query.empty())
      return fail("a POST takes its parameters in its body", Error::Kind::usage);
    if (request.method == "POST") LAZARET_TRY(read_body(request));
    for (const auto& [name, value] : request.query) {
      LAZARET_ASSIGN(auto* given, place_for(name));
      given->values.push_back(value);
    }
    LAZARET_ASSIGN(call_.context.settings, app::Settings::merge(table_, {given_, inherited()}));
    LAZARET_TRY(call_.settings().check());
    for (const auto& entry : given_.options) LAZARET_TRY(check_given(entry.first, entry.second.source));
    spell_command();
    return {};
  }

 private:
  Result<app::Given*> place_for(const std::string& name) {
    const std::string option = replaced(name, '_', '-');
    if (!std::ranges::contains(shared_, option) && !std::ranges::contains(own_, option)) {
      return fail(fmt::format("{} is not a parameter of {} {}.{}", name.substr(0, 100), route_.method, route_.path,
                              replaced(format::suggestion(option.substr(0, 100), shared_), '-', '_')),
                  Error::Kind::usage);
    }
    app::Given& given = given_.options[option];
    given.source = name;
    return &given;
  }

  Result<> read_body(const http::Request& request) {
    // No form of another site can have this type, and its scripts must first ask us, who never agree.
    const std::string type = format::lower(request.header("content-type"));
    if (format::trim(std::string_view(type).substr(0, type.find(';'))) != "application/json")
      return call_.refuse(Code::unsupported_media_type, "a POST needs the header Content-Type: application/json");
    const std::size_t limit = route_.role ? kLargestRequest : kLargestSignIn;
    const auto body = request.read_body(limit);
    if (!body)
      return call_.refuse(Code::too_large, fmt::format("the body is cut short, or is larger than {} bytes", limit));
    const auto text = format::json_root(*body);
    if (const auto valid = format::check_json(text); !valid)
      return fail("the body is not JSON: " + valid.error().message, Error::Kind::usage);
    if (!text.starts_with('{')) return fail("the body is not a JSON object", Error::Kind::usage);
    for (const auto& member : format::json_children(text).value_or(std::vector<format::JsonChild>{})) {
      if (member.value != "null") LAZARET_TRY(read_member(member));
    }
    return {};
  }

  Result<> read_member(const format::JsonChild& member) {
    LAZARET_ASSIGN(auto* given, place_for(member.name));
    const bool is_list = member.value.starts_with('[') &&
                         app::find_option(table_, replaced(member.name, '_', '-'))->repeat != app::Repeat::no;
    for (const auto& item : is_list ? format::json_children(member.value).value_or(std::vector<format::JsonChild>{})
                                    : std::vector{member}) {
      if (item.value.starts_with('{') || item.value.starts_with('[') || item.value == "null")
        return fail(fmt::format("{} takes text; give JSON inside a string", member.name), Error::Kind::usage);
      given->values.push_back(format::json_plain(item.value));
    }
    return {};
  }

  [[nodiscard]] app::Layer inherited() const {
    const app::Settings& server = call_.post().context.settings;
    app::Layer layer;
    for (const app::Option& option : server.options()) {
      const bool passes = std::ranges::contains(kServerOptions, option.name) ||
                          app::find_option(app::common_options(), option.name) != nullptr;
      if (passes && server.has(option.name))
        layer.options[std::string(option.name)] = {.values = server.list(option.name),
                                                   .source = server.source(option.name)};
    }
    return layer;
  }

  Result<> check_given(std::string_view option, std::string_view name) {
    const app::Settings& settings = call_.settings();
    const auto& values = settings.list(option);
    if (values.size() > kMostValues)
      return call_.refuse(Code::too_large, fmt::format("{} takes at most {} values", name, kMostValues));
    for (const auto& value : values) {
      if (value.size() > kLongestWord && !std::ranges::contains(kBulkyOptions, option))
        return call_.refuse(Code::too_large, fmt::format("{} takes at most {} bytes", name, kLongestWord));
      if (std::ranges::contains(kByteOptions, option) || option == "value-base64") continue;
      if (value.empty() || !format::is_text(value)) return settings.refuse(option, "it is empty, or is not text");
    }
    if (option == "limit" && settings.integer(option) > kLargestPage)
      return settings.refuse(option, fmt::format("it is at most {}", kLargestPage));
    if (option == "span" &&
        (settings.duration(option) < std::chrono::minutes(1) || settings.duration(option) > std::chrono::days(366)))
      return settings.refuse(option, "it is from 1m to 366d");
    const bool masks = call_.post().context.settings.has("mask");
    Role least = option == "unmask" ? Role::admin : Role::viewer;
    if (std::ranges::contains(kPayloadFilters, option)) least = masks ? Role::admin : Role::operator_;
    if (values.empty() || call_.person.role >= least) return {};
    return call_.refuse(Code::forbidden, fmt::format("{} could reveal what is hidden from you, so it needs the role {}",
                                                     name, access::name(least)));
  }

  void spell_command() {
    const app::Settings& settings = call_.settings();
    auto& words = call_.words;
    for (const auto word : format::split(route_.command, ' ')) words.emplace_back(word == "{id}" ? call_.id : word);
    for (const auto name : shared_) {
      if (!given_.options.contains(name) || !settings.has(name) || name == "execute" || name == "reason") continue;
      const auto flag = fmt::format("--{}", name);
      for (const auto& value : settings.list(name)) {
        if (app::find_option(table_, name)->type == app::Type::flag) {
          words.push_back(flag);
        } else if (name == "value" && (value.size() > kLongestWord || value.contains('\0'))) {
          words.insert(words.end(), {"--value-file", "FILE"});
        } else {
          words.insert(words.end(), {flag, value});
        }
      }
    }
    if (is_given(call_, "quarantine-topic") && route_.method == "POST" &&
        settings.source("quarantine-topic").starts_with('-'))
      words.insert(words.end(), {"--quarantine-topic", settings.text("quarantine-topic")});
    if (std::ranges::contains(shared_, "execute"))
      call_.last_words = {"--execute", "--reason", settings.has("reason") ? settings.text("reason") : "TEXT"};
  }

  Call& call_;
  const Route& route_;
  app::OptionTable table_;
  std::vector<std::string_view> shared_;  ///< With the command line.
  std::vector<std::string_view> own_;
  app::Layer given_;
};

}  // namespace

Result<> take_parameters(Call& call, const Route& route, const http::Request& request) {
  LAZARET_TRY(ParameterReader(call, route).read(request));
  call.context.execute = is_given(call, "execute");
  if (is_given(call, "reason")) call.context.reason = call.settings().text("reason");
  return {};
}

bool is_given(const Call& call, std::string_view option) {
  return app::find_option(call.settings().options(), option) != nullptr && call.settings().has(option);
}

}  // namespace lazaret::api
