#include "server/board.hpp"

#include <fmt/format.h>

#include <ranges>

#include "app/units.hpp"
#include "format/exposition.hpp"

namespace lazaret::server {

void Board::report(const std::string& duty, Result<Findings> round, Duration took) {
  const Time now = lazaret::now();
  const std::scoped_lock lock(mutex_);
  Duty& state = duties_[duty];
  state.took = took;
  state.metrics = round ? std::move(round->metrics) : "";
  std::vector<watch::Alert> news;
  std::vector<watch::Alert> failing;
  if (round) {
    if (std::exchange(state.failing_since, std::nullopt)) log_(LogLevel::info, fmt::format("{} works again", duty));
    news = state.book.update(std::move(round->alerts), now);
  } else if (!state.failing_since) {
    state.failing_since = now - took;
    log_(LogLevel::error, fmt::format("{} failed, and is tried again: {}", duty, round.error().message));
  } else if (now - *state.failing_since >= patience_) {
    failing.push_back({.kind = duty + "-fails",
                       .summary = fmt::format("lazaret serve fails at {}, so other alerts may be missed", duty),
                       .action = "Its log says why"});
  }
  news.append_range(state.own_book.update(std::move(failing), now));
  announce(news);
}

void Board::announce(const std::vector<watch::Alert>& news) {
  for (const watch::Alert& alert : news)
    log_(alert.ended_at ? LogLevel::info : LogLevel::warning,
         fmt::format("{} {}: {}", alert.status, alert.kind, alert.summary));
  for (Webhook& webhook : webhooks_) webhook.send(cluster_, news);
}

watch::AlertBook Board::book_of(const std::string& duty) {
  const std::scoped_lock lock(mutex_);
  return duties_[duty].book;
}

std::string Board::metrics() const {
  const std::scoped_lock lock(mutex_);
  format::Exposition out;
  out.family("serve_duty_up", "Whether the latest round of a duty succeeded.");
  for (const auto& [name, duty] : duties_) out.sample({{"duty", name}}, !duty.failing_since);
  out.family("serve_duty_duration_seconds", "How long that round took.");
  for (const auto& [name, duty] : duties_)
    out.sample({{"duty", name}}, std::chrono::duration<double>(duty.took).count());

  std::map<format::Exposition::Labels, int> firing;
  std::string others;
  for (const Duty& duty : duties_ | std::views::values) {
    others += duty.metrics;
    for (const auto* book : {&duty.book, &duty.own_book}) {
      for (const auto& alert : book->firing() | std::views::values)
        ++firing[{{"kind", alert.kind}, {"consumergroup", alert.group}, {"topic", alert.topic}}];
    }
  }
  out.family("alerts_firing", "Alerts that have been raised and not resolved.");
  for (const auto& [labels, count] : firing) out.sample(labels, count);

  std::uint64_t failures = 0;
  std::uint64_t dropped = 0;
  for (const Webhook& webhook : webhooks_) {
    failures += webhook.failures();
    dropped += webhook.dropped();
  }
  out.family("webhook_failures_total", "Posts that failed.");
  out.sample({}, failures);
  out.family("webhook_dropped_total", "Notices that were given up.");
  out.sample({}, dropped);
  return out.text() + others;
}

void Board::set_subscriptions(std::vector<watch::Subscription> subscriptions) {
  const std::scoped_lock lock(mutex_);
  subscriptions_ = std::move(subscriptions);
}

std::optional<std::vector<watch::Subscription>> Board::subscriptions() const {
  const std::scoped_lock lock(mutex_);
  return subscriptions_;
}

}  // namespace lazaret::server
