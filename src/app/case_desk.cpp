#include "app/case_desk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "app/effective.hpp"
#include "app/routing.hpp"
#include "app/text.hpp"
#include "format/words.hpp"
#include "handlers/pipe_through.hpp"

namespace lazaret::app {
namespace {

std::string store_name(const std::string& location) {
  if (!sql::is_postgres_url(location))
    return fmt::format("{}:{}", local_person(""), std::filesystem::absolute(location).string());
  const std::string shown = redact_url(location);
  return shown.substr(0, shown.find('?'));
}

bool names_a_broker(const Settings& settings) {
  return settings.has("bootstrap-server") || settings.has("namesrv") || settings.has("command-config") ||
         settings.properties().contains("bootstrap.servers");
}

}  // namespace

OptionTable source_options() {
  return {
      {.name = "from",
       .value = "TOPIC",
       .help = "A dead-letter topic. The store remembers it [default: all that it remembers]",
       .repeat = Repeat::commas},
      {.name = "business-key",
       .value = "RULE",
       .help = "What names a record: key, header:NAME, or JSON pointers. Remembered [default: key]"},
      {.name = "producer-header", .value = "NAME", .help = "The header that names a record's producer. Remembered"},
      {.name = "version-header", .value = "NAME", .help = "The header that holds its version. Remembered"},
      {.name = "offline", .type = Type::flag, .help = "Use the store as it is, without the brokers"},
  };
}

OptionTable filter_options() {
  OptionTable options{
      {.name = "case", .value = "ID", .help = "This case. A beginning of its id will do", .repeat = Repeat::commas},
      {.name = "state",
       .type = Type::choice,
       .value = "open|fixed|sent|handled|closed|discarded|purged",
       .help = "Cases in this state",
       .repeat = Repeat::commas},
      {.name = "cause", .value = "ID", .help = "Cases of this cause"},
      {.name = "topic", .value = "TOPIC", .help = "Cases that were first read from this topic"},
      {.name = "group", .value = "GROUP", .help = "Cases that failed in this group"},
      {.name = "since", .type = Type::time, .help = "Cases that last failed at or after this: 2h, 2026-03-01T08:00Z"},
      {.name = "until", .type = Type::time, .help = "Cases that last failed before this"},
      {.name = "key", .help = "Cases with this record key"},
      {.name = "business", .value = "KEY", .help = "Cases with this business key"},
      {.name = "header", .value = "NAME[=VALUE]", .help = "Cases with this header", .repeat = Repeat::yes},
      {.name = "text", .help = "Cases whose value holds this text"},
      {.name = "error", .help = "Cases whose reason or error type holds this text"},
      {.name = "producer", .value = "NAME", .help = "Cases from this producer"},
      {.name = "producer-version", .value = "VERSION", .help = "Cases from this version of a producer"},
      {.name = "in-plan", .value = "PLAN", .help = "Cases that this plan holds"},
  };
  for (Option& option : options) option.flag_only = true;
  return options;
}

OptionTable display_options() {
  return {
      {.name = "mask",
       .value = "RULE",
       .help = "Hide a field: its name, a JSON pointer that may have *, or header:NAME",
       .repeat = Repeat::commas},
      {.name = "unmask", .type = Type::flag, .help = "Show what --mask would hide", .flag_only = true},
      {.name = "decoder",
       .value = "CMD",
       .help = "Show values as this command prints them, given one on its standard input"},
  };
}

void hand_over(cases::Desk& desk, const Context& context) {
  desk.person = context.person;
  desk.reason = context.reason;
  desk.execute = context.execute;
  if (context.log) desk.log = context.log;
  desk.progress = context.progress;
}

Result<cases::Desk> open_desk(const Context& context, std::shared_ptr<broker::Cluster> cluster) {
  const Settings& settings = context.settings;
  LAZARET_ASSIGN(const auto location, cases::store_location(settings.text("store")));
  LAZARET_ASSIGN(auto desk, cases::open_store(location));
  desk.store_name = store_name(location);
  hand_over(desk, context);
  desk.cluster = std::move(cluster);
  if (desk.cluster) desk.routing = routing_for(desk.cluster);
  return desk;
}

Result<cases::Desk> open_desk(const Context& context) {
  LAZARET_ASSIGN(auto desk, open_desk(context, nullptr));
  if (context.settings.has("offline") || !names_a_broker(context.settings)) return desk;
  auto cluster = connect(context);
  if (!cluster && cluster.error().kind != Error::Kind::usage)
    cluster.error().message += "\nTo use the store as it is, add --offline.";
  LAZARET_ASSIGN(desk.cluster, std::move(cluster));
  desk.routing = routing_for(desk.cluster);
  return desk;
}

Result<format::BusinessKey> business_key_of(const Settings& settings) {
  auto rule = format::BusinessKey::parse(settings.text("business-key"));
  if (!rule) return settings.refuse("business-key", rule.error().message);
  return rule;
}

Result<cases::CollectRequest> collect_request(const Settings& settings) {
  const auto rule = [&](std::string_view name) {
    return settings.has(name) ? std::optional(settings.text(name)) : std::nullopt;
  };
  LAZARET_TRY(business_key_of(settings));
  return cases::CollectRequest{.topics = settings.list("from"),
                               .business_key = rule("business-key"),
                               .producer_header = rule("producer-header"),
                               .version_header = rule("version-header")};
}

Result<cases::Desk> open_fresh_desk(const Context& context) {
  LAZARET_ASSIGN(const auto request, collect_request(context.settings));
  LAZARET_ASSIGN(auto desk, open_desk(context));
  if (desk.cluster) {
    LAZARET_TRY(cases::collect(desk, request));
  } else if (!context.settings.has("offline")) {
    desk.log(LogLevel::info, "No broker is named, so this is the store as it was last collected.");
  }
  return desk;
}

Result<cases::Filter> filter_of(const Settings& settings) {
  // An unset shell variable must not turn a filter into everything.
  for (const Option& option : filter_options()) {
    if (option.name != "key" && std::ranges::contains(settings.list(option.name), ""))
      return settings.refuse(option.name, "it is empty");
  }
  cases::Filter filter{.ids = settings.list("case"),
                       .sources = settings.list("from"),
                       .topic = settings.text("topic"),
                       .group = settings.text("group"),
                       .cause = settings.text("cause"),
                       .plan = settings.text("in-plan"),
                       .since = settings.time("since"),
                       .until = settings.time("until"),
                       .headers = settings.list("header"),
                       .text = settings.text("text"),
                       .error = settings.text("error"),
                       .producer = settings.text("producer"),
                       .version = settings.text("producer-version")};
  if (settings.has("key")) filter.key = settings.text("key");
  if (settings.has("business")) filter.business_key = settings.text("business");
  for (const auto& state : settings.list("state")) parse_name(format::lower(state), filter.states.emplace_back());
  return filter;
}

Result<format::Mask> mask_of(const Settings& settings) {
  auto mask = format::Mask::parse(settings.list("mask"));
  if (!mask) return settings.refuse("mask", mask.error().message);
  return settings.has("unmask") ? format::Mask{} : *std::move(mask);
}

Result<cases::Display> display_of(const Settings& settings) {
  cases::Display display;
  LAZARET_ASSIGN(display.mask, mask_of(settings));
  if (settings.has("decoder")) {
    display.decoder = [command = settings.text("decoder")](const std::string& value) {
      return handlers::pipe_through(command, value);
    };
  }
  return display;
}

Result<cases::Filter> target_of(const Settings& settings, bool sources_are_chosen) {
  LAZARET_ASSIGN(auto filter, filter_of(settings));
  filter.ids.append_range(settings.list("id"));
  filter.up_to = settings.integer("up-to");
  cases::Filter chosen = filter;
  if (!sources_are_chosen) chosen.sources.clear();
  if (!describe(chosen).empty() || settings.has("all")) return filter;
  return fail("say which cases: an id, a filter such as --cause ID, or --all", Error::Kind::usage);
}

cases::PlanRequest plan_request(const Settings& settings, cases::Filter filter) {
  return {.filter = std::move(filter),
          .again = settings.has("again"),
          .to_origin = settings.has("to-origin"),
          .to_topic = settings.text("to-topic")};
}

cases::Pace pace_of(const Settings& settings) {
  return {.rate = *settings.number("rate"),
          .first = *settings.integer("first"),
          .max_failures = *settings.integer("max-failures"),
          .wait = *settings.duration("wait")};
}

}  // namespace lazaret::app
