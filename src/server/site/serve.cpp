#include "server/site/serve.hpp"

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "app/effective.hpp"
#include "app/text.hpp"
#include "app/units.hpp"
#include "cases/approval.hpp"
#include "consumer/signals.hpp"
#include "core/notices.hpp"
#include "server/courier.hpp"
#include "server/duties.hpp"
#include "server/site/pages.hpp"

namespace lazaret::server {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

/// How soon a server takes up a plan, or the lead in alerting.
constexpr Duration kChoreInterval = 250ms;

/// With times, and without the warnings that every round would repeat.
Log daemon_log() {
  const Log plain = [](LogLevel level, std::string_view line) { log_to_stderr(level, app::printable(line)); };
  auto shared =
      std::make_shared<std::pair<std::mutex, core::Notices>>(std::piecewise_construct, std::tuple(), std::tuple(plain));
  return [shared](LogLevel level, std::string_view line) {
    const std::scoped_lock lock(shared->first);
    if (level == LogLevel::info || line.starts_with("firing") || line.starts_with("denied"))
      return shared->second.say(level, line);
    shared->second.repeated(level, line, now(), [&] { return std::string(line); });
  };
}

/// `step` gives the pause that is to follow it.
std::jthread keep_doing(std::function<Duration(const std::stop_token&)> step) {
  return std::jthread([step = std::move(step)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    for (std::unique_lock lock(mutex); !stop.stop_requested();)
      never.wait_for(lock, stop, step(stop), [] { return false; });
  });
}

Duration since(Steady::time_point began) { return std::chrono::ceil<Duration>(Steady::now() - began); }

/// A round that takes longer than the interval is followed by as long a pause, so that no duty keeps the brokers busy.
std::jthread repeat(Board& board, std::string duty, Duration interval, std::function<Result<Findings>()> round) {
  return keep_doing([&board, duty = std::move(duty), interval, round = std::move(round)](const std::stop_token&) {
    const auto began = Steady::now();
    auto findings = round();
    const auto took = since(began);
    board.report(duty, std::move(findings), took);
    return std::max(interval - took, std::min<Duration>(took, 1min));
  });
}

std::jthread chore(const Log& log, std::string what, std::function<Result<>(const std::stop_token&)> step) {
  return keep_doing([&log, what = std::move(what), step = std::move(step)](const std::stop_token& stop) {
    const auto done = step(stop);
    if (!done) log(LogLevel::warning, fmt::format("cannot {}: {}", what, done.error().message));
    return done ? kChoreInterval : 4 * kChoreInterval;
  });
}

/// It reads every retry log, so it gets a tenth of the time at most.
std::jthread keep_counting(const Post& post, Duration interval) {
  return keep_doing([&post, interval](const std::stop_token& stop) {
    const auto began = Steady::now();
    count_waiting(post, stop);
    return std::max(interval, 9 * since(began));
  });
}

Result<> say_where(const app::Context& context, const cases::Desk& desk, const access::Gate& gate,
                   const std::string& address) {
  const auto say = [&](const std::string& line) { context.log(LogLevel::info, line); };
  if (!gate.is_open()) {
    say("the console and the API are off: beyond loopback they need --tls-cert and --tls-key, or --trusted-proxy");
  } else {
    const std::string origin = gate.origin(address);
    LAZARET_ASSIGN(const auto link, gate.has_single_sign_on() ? std::nullopt : access::create_first_link(desk));
    say(link ? "to sign in to the console, open this one-time link within an hour: " + access::link_url(origin, *link)
             : fmt::format("the console is at {}; `lazaret tokens --link` gives a link that signs in", origin));
  }
  say(fmt::format("serving /metrics and /healthz at {}://{}{}", context.settings.has("tls-cert") ? "https" : "http",
                  address, context.settings.has("webhook") ? "" : "; alerts go only to this log"));
  return {};
}

Result<std::vector<http::Url>> webhook_urls(const app::Settings& settings) {
  std::vector<http::Url> urls;
  for (const auto& text : settings.list("webhook")) {
    const auto url = http::parse_url(text);
    if (!url) return settings.refuse("webhook", url.error().message);
    if (settings.text("webhook-secret").empty()) return settings.refuse("webhook-secret", "it is empty");
    urls.push_back(*url);
  }
  return urls;
}

/// Everything that `serve` runs on is open by now.
Result<> run_site(const Post& post, const access::Gate& gate, app::Catalog catalog, cases::CollectRequest request,
                  cases::Desk desk) {
  const app::Context& context = post.context;
  const app::Settings& settings = context.settings;
  const Duration interval = *settings.duration("interval");
  if (settings.has("approval")) LAZARET_TRY(cases::require_approval(desk, settings.text("approval") == "required"));
  Logbook logbook(context, post.cluster, post.board);
  LAZARET_TRY(logbook.sync());
  Desks desks(context, post.cluster);
  api::Api api({.post = post, .gate = gate, .logbook = logbook, .desks = desks, .catalog = std::move(catalog)});
  std::atomic<Steady::time_point> watched_at = Steady::now();
  const auto is_healthy = [&] { return since(watched_at) < *settings.duration("unhealthy-after") + interval; };
  LAZARET_ASSIGN(
      auto listener,
      http::listen(settings.text("listen"), http::probe_routes([&] { return post.board.metrics(); }, is_healthy),
                   {.answer = [&](const http::Request& each) { return answer_request(api, gate, each); },
                    .certificate = settings.text("tls-cert"),
                    .key = settings.text("tls-key")})
          .transform_error([&](const Error& error) { return settings.refuse("listen", error.message).error(); }));

  const consumer::StopSignals signals;
  Watching watching(post);
  // The other duties start from what this one sees.
  auto first = watching.round();
  post.board.report("watching", std::move(first), since(watched_at));
  LAZARET_TRY(say_where(context, desk, gate, listener->address()));
  Collecting collecting(post, std::move(request), std::move(desk));
  Inspecting inspecting(post);
  Courier courier(context, post.cluster);
  const auto watch_round = [&] {
    watched_at = Steady::now();
    auto findings = watching.round();
    watched_at = Steady::now();
    return findings;
  };
  const auto tend = [&](const std::stop_token& stop) -> Result<> {
    LAZARET_ASSIGN(const auto own, desks.borrow());
    return own ? courier.take_up(*own, stop).and_then([&] { return api.tidy(*own); }) : Result<>{};
  };
  {
    std::array threads{
        repeat(post.board, "watching", interval, watch_round),
        repeat(post.board, "collecting", interval, [&] { return collecting.round(); }),
        repeat(post.board, "inspecting", *settings.duration("stuck-after"), [&] { return inspecting.round(); }),
        chore(context.log, "keep alerts in the store", [&](const std::stop_token&) { return logbook.sync(); }),
        chore(context.log, "look for plans to send", tend),
        gate.is_open() ? keep_counting(post, interval) : std::jthread()};
    while (!signals.received()) std::this_thread::sleep_for(100ms);
    for (auto& thread : threads) thread.request_stop();
  }
  std::ignore = logbook.sync();  // At worst the next start tells of an alert again.
  return {};
}

}  // namespace

Result<> serve(app::Context context, app::Catalog catalog) {
  const app::Settings& settings = context.settings;
  context.log = daemon_log();
  context.progress = [](std::string_view, std::uint64_t, std::uint64_t) {};
  const Duration interval = *settings.duration("interval");
  const Duration patience = *settings.duration("stuck-after");
  if (interval < 100ms) return settings.refuse("interval", "it is at least 100ms");
  if (patience < interval) return settings.refuse("stuck-after", "it is shorter than --interval");
  LAZARET_ASSIGN(const auto urls, webhook_urls(settings));
  LAZARET_ASSIGN(const auto gate, access::Gate::of(settings));
  if (const auto mask = format::Mask::parse(settings.list("mask")); !mask)
    return settings.refuse("mask", mask.error().message);
  LAZARET_ASSIGN(auto request, app::collect_request(settings));
  LAZARET_ASSIGN(const std::shared_ptr<broker::Cluster> cluster, app::connect(context));
  LAZARET_ASSIGN(auto desk, app::open_desk(context, cluster));
  // For the whole process, whose connections may each cache 128 MiB. A full one still leaves the others 32 MiB.
  if (desk.db().dialect() == sql::Dialect::sqlite) LAZARET_TRY(desk.db().run("PRAGMA soft_heap_limit = 167772160"));

  Board board(cluster->id(), context.log, patience, interval);
  for (const auto& url : urls) board.add_webhook(url, settings.text("webhook-secret"));
  Scene scene;
  return run_site({.context = context, .cluster = cluster, .board = board, .scene = scene}, gate, std::move(catalog),
                  std::move(request), std::move(desk));
}

}  // namespace lazaret::server
