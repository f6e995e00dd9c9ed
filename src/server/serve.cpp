#include "server/serve.hpp"

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "app/effective.hpp"
#include "app/text.hpp"
#include "app/units.hpp"
#include "consumer/signals.hpp"
#include "core/notices.hpp"
#include "server/duties.hpp"

namespace lazaret::server {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

/// Every call to a broker gives up long before this.
constexpr auto kLongestRound = 10min;

/// With times, and without the warnings that every round would repeat.
Log daemon_log() {
  const Log plain = [](LogLevel level, std::string_view line) { log_to_stderr(level, app::printable(line)); };
  auto shared =
      std::make_shared<std::pair<std::mutex, core::Notices>>(std::piecewise_construct, std::tuple(), std::tuple(plain));
  return [shared](LogLevel level, std::string_view line) {
    const std::scoped_lock lock(shared->first);
    if (level == LogLevel::info || line.starts_with("firing")) return shared->second.say(level, line);
    shared->second.repeated(level, line, now(), [&] { return std::string(line); });
  };
}

/// A round that takes longer than the interval is followed by as long a pause, so that no duty keeps the brokers busy.
std::jthread repeat(Board& board, std::string duty, Duration interval, std::function<Result<Findings>()> round) {
  return std::jthread(
      [&board, duty = std::move(duty), interval, round = std::move(round)](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any never;
        for (std::unique_lock lock(mutex); !stop.stop_requested();) {
          const auto began = Steady::now();
          auto findings = round();
          const auto took = std::chrono::ceil<Duration>(Steady::now() - began);
          board.report(duty, std::move(findings), took);
          never.wait_for(lock, stop, std::max(interval - took, std::min<Duration>(took, 1min)), [] { return false; });
        }
      });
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

}  // namespace

Result<> serve(app::Context context) {
  const app::Settings& settings = context.settings;
  context.log = daemon_log();
  context.progress = [](std::string_view, std::uint64_t, std::uint64_t) {};
  const Duration interval = *settings.duration("interval");
  const Duration patience = *settings.duration("stuck-after");
  if (interval < 100ms) return settings.refuse("interval", "it is at least 100ms");
  if (patience < interval) return settings.refuse("stuck-after", "it is shorter than --interval");
  LAZARET_ASSIGN(const auto urls, webhook_urls(settings));
  LAZARET_ASSIGN(auto request, app::collect_request(settings));
  LAZARET_ASSIGN(const std::shared_ptr<broker::Cluster> cluster, app::connect(context));
  LAZARET_ASSIGN(auto desk, app::open_desk(context, cluster));

  Board board(cluster->id(), context.log, patience);
  for (const auto& url : urls) board.add_webhook(url, settings.text("webhook-secret"));
  std::atomic<Steady::time_point> watched_at = Steady::now();
  const auto listener =
      http::listen(settings.text("listen"),
                   http::probe_routes([&] { return board.metrics(); },
                                      [&] { return Steady::now() - watched_at.load() < kLongestRound + interval; }));
  if (!listener) return settings.refuse("listen", listener.error().message);

  const consumer::StopSignals signals;
  const Post post{.context = context, .cluster = cluster, .board = board};
  Watching watching(post);
  Collecting collecting(post, std::move(request), std::move(desk));
  Inspecting inspecting(post);
  // The other duties start from what this one sees.
  auto first = watching.round();
  board.report("watching", std::move(first), std::chrono::ceil<Duration>(Steady::now() - watched_at.load()));
  const auto watch_round = [&] {
    watched_at = Steady::now();
    return watching.round();
  };
  std::array threads{repeat(board, "watching", interval, watch_round),
                     repeat(board, "collecting", interval, [&] { return collecting.round(); }),
                     repeat(board, "inspecting", patience, [&] { return inspecting.round(); })};
  context.log(LogLevel::info, fmt::format("serving /metrics and /healthz at http://{}{}", (*listener)->address(),
                                          urls.empty() ? "; alerts go only to this log" : ""));
  while (!signals.received()) std::this_thread::sleep_for(100ms);
  for (auto& thread : threads) thread.request_stop();
  return {};
}

}  // namespace lazaret::server
