#include "app/runner.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <utility>

#include "app/effective.hpp"
#include "app/text.hpp"
#include "app/units.hpp"
#include "core/try.hpp"
#include "format/words.hpp"
#include "handlers/child.hpp"
#include "handlers/http.hpp"
#include "lazaret/consumer.hpp"
#include "lazaret/metrics.hpp"
#include "lazaret/rocketmq.hpp"

namespace lazaret::app {
namespace {

constexpr std::int64_t kDefaultConnections = 32;
constexpr std::int64_t kDefaultChildren = 4;

std::vector<Duration> durations_of(const Settings& settings, std::string_view name) {
  std::vector<Duration> durations;
  for (const auto& text : settings.list(name)) durations.push_back(*parse_duration(text));
  return durations;
}

Result<RetryPolicy> retry_policy_of(const Settings& settings) {
  for (const auto* name : {"quick-retries", "max-attempts"}) {
    if (!std::in_range<std::uint32_t>(settings.integer(name).value_or(0)))
      return settings.refuse(name, "it is too large");
  }
  if (settings.number("pause-above") >= 100) return settings.refuse("pause-above", "it is a percentage below 100");
  RetryPolicy policy{.quick = static_cast<std::uint32_t>(*settings.integer("quick-retries")),
                     .delays = durations_of(settings, "delays"),
                     .program_delays = durations_of(settings, "error-delays"),
                     .rates = {},
                     .max_attempts = settings.integer("max-attempts"),
                     .max_age = *settings.duration("max-age"),
                     .pause_above = settings.number("pause-above")};
  for (const auto& rate : settings.list("retry-rates")) policy.rates.push_back(*parse_number(rate));
  return policy;
}

/// Running out of descriptors would look like an outage of the handler, so it is ruled out at the start.
Result<std::size_t> concurrency_of(const Settings& settings) {
  constexpr rlim_t kSpareDescriptors = 256;
  const bool children = settings.has("exec");
  const auto concurrency = settings.integer("concurrency").value_or(children ? kDefaultChildren : kDefaultConnections);
  const std::int64_t most = children ? 1000 : 10'000;
  if (concurrency > most)
    return settings.refuse("concurrency", fmt::format("it is at most {}; start more members instead", most));
  const rlim_t needed = kSpareDescriptors + (concurrency * (children ? 3 : 1));
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, needed);
  if (setrlimit(RLIMIT_NOFILE, &files) != 0) {
    return settings.refuse("concurrency",
                           fmt::format("it needs {} open files, and `ulimit -Hn` allows {}", needed, files.rlim_max));
  }
  return concurrency;
}

Result<> choose_broker(const Context& context, Options& options) {
  const auto& settings = context.settings;
  if (!settings.has("namesrv")) {
    LAZARET_ASSIGN(options.properties, kafka_properties(context));
    options.brokers = options.properties.extract("bootstrap.servers").mapped();
    return {};
  }
  rocketmq::Settings own{.tags = settings.list("tags"), .store = settings.text("store")};
  own.invisible_time = settings.duration("invisible-time").value_or(own.invisible_time);
  options.brokers = settings.text("namesrv");
  options.protocol = rocketmq::protocol(std::move(own));
  LAZARET_ASSIGN(options.properties, rocketmq_properties(context));
  return {};
}

Result<Options> consumer_options_of(const Context& context) {
  const auto& settings = context.settings;
  for (const auto* name : {"timeout", "commit-interval", "max-age"}) {
    if (settings.duration(name) == Duration{}) return settings.refuse(name, "it must be above 0");
  }
  Options options{.group = settings.text("group"),
                  .topics = settings.list("topic"),
                  .timeout = *settings.duration("timeout"),
                  .grace = *settings.duration("grace"),
                  .quarantine_topic = settings.text("quarantine-topic"),
                  .commit_interval = *settings.duration("commit-interval"),
                  .memory_budget = *settings.size("memory-budget")};
  if (settings.has("start")) options.start = settings.text("start") == "earliest" ? Start::earliest : Start::latest;
  if (settings.text("ordering") == "partition") options.ordering = Ordering::partition;
  if (settings.text("ordering") == "none") options.ordering = Ordering::none;
  LAZARET_ASSIGN(options.concurrency, concurrency_of(settings));
  LAZARET_ASSIGN(options.retry, retry_policy_of(settings));
  LAZARET_TRY(choose_broker(context, options));
  return options;
}

Result<std::unique_ptr<Handler>> handler_of(const Settings& settings) {
  const auto business_key = format::BusinessKey::parse(settings.text("business-key"));
  if (!business_key) return settings.refuse("business-key", business_key.error().message);
  const handlers::Subscription subscription{.group = settings.text("group"), .business_key = *business_key};
  if (settings.has("to")) {
    return handlers::http_handler({.subscription = subscription,
                                   .url = std::string(format::trim(settings.text("to"))),
                                   .content_type = settings.text("content-type"),
                                   .headers = settings.list("header"),
                                   .replies = settings.list("reply"),
                                   .ca_file = settings.text("ca-file"),
                                   .cert_file = settings.text("cert-file"),
                                   .key_file = settings.text("key-file")});
  }
  if (format::trim(settings.text("exec")).empty())
    return fail("name the handler with --to URL or --exec COMMAND", Error::Kind::usage);
  if (settings.size("memory-limit").value_or(1 << 20) < 1 << 20)
    return settings.refuse("memory-limit", "it is below 1MiB; is its unit missing?");
  return handlers::child_handler(
      {.subscription = subscription,
       .command = settings.text("exec"),
       .memory_limit = settings.size("memory-limit"),
       .log = [](LogLevel level, std::string_view line) { log_to_stderr(level, printable(line)); }});
}

}  // namespace

Result<Status> run_consumer(const Context& context) {
  LAZARET_ASSIGN(auto handler, handler_of(context.settings));
  LAZARET_ASSIGN(auto options, consumer_options_of(context));
  Consumer consumer(std::move(options), std::move(handler));
  if (!context.settings.has("listen")) return consumer.run();
  const auto server = serve_metrics(consumer, context.settings.text("listen"));
  if (!server) return context.settings.refuse("listen", server.error().message);
  log_to_stderr(LogLevel::info, fmt::format("serving /metrics and /healthz at http://{}", (*server)->address()));
  return consumer.run();
}

}  // namespace lazaret::app
