#include "server/board.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/units.hpp"
#include "format/exposition.hpp"

namespace lazaret::server {

void Board::report(const std::string& duty, Result<Findings> round, Duration took) {
  const Time time = now();
  const std::scoped_lock lock(mutex_);
  Duty& state = duties_[duty];
  state.took = took;
  state.metrics = round ? std::move(round->metrics) : "";
  state.failure = round ? "" : round.error().message;
  std::vector<watch::Alert> failing;
  if (round) {
    if (std::exchange(state.failing_since, std::nullopt)) log_(LogLevel::info, fmt::format("{} works again", duty));
    if (!state.first_success) state.first_success = time;
    announce(duty, std::move(round->alerts), round->at_a_glance || time - *state.first_success >= warm_up_, time);
  } else if (!state.failing_since) {
    state.failing_since = time - took;
    log_(LogLevel::error, fmt::format("{} failed, and is tried again: {}", duty, round.error().message));
  } else if (time - *state.failing_since >= patience_) {
    failing.push_back({.kind = duty + "-fails",
                       .summary = fmt::format("lazaret serve fails at {}, so other alerts may be missed", duty),
                       .action = "Its log says why"});
  }
  announce(duty + "-fails", std::move(failing), round.has_value(), time);
}

void Board::announce(const std::string& book, std::vector<watch::Alert> holding, bool warm, Time now) {
  if (now < following_until_) return;
  watch::AlertBook& alerts = books_[book];
  for (const watch::Alert& known : alerts.firing() | std::views::values) {
    if (!warm && known.started_at < began_) holding.push_back(known);
  }
  const auto news = alerts.update(std::move(holding), now);
  for (const watch::Alert& alert : news) {
    log_(alert.ended_at ? LogLevel::info : LogLevel::warning,
         fmt::format("{} {}: {}", alert.status, alert.kind, alert.summary));
    news_.push_back({.book = book, .alert = alert.ended_at ? alert : alerts.firing().at(alert.id)});
  }
  for (Webhook& webhook : webhooks_) webhook.send(cluster_, news);
}

std::vector<Booked> Board::take_news() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(news_, {});
}

bool Board::adopt(std::span<const Booked> alerts, bool leads) {
  constexpr auto kFollowsFor = std::chrono::seconds(30);
  const std::scoped_lock lock(mutex_);
  if (!news_.empty()) return false;
  books_.clear();
  for (const Booked& each : alerts) books_[each.book].adopt(each.alert);
  following_until_ = leads ? Time{} : now() + kFollowsFor;
  return true;
}

watch::AlertBook Board::book_of(const std::string& duty) {
  const std::scoped_lock lock(mutex_);
  return books_[duty];
}

std::vector<watch::Alert> Board::firing() const {
  const std::scoped_lock lock(mutex_);
  std::vector<watch::Alert> alerts;
  for (const auto& book : books_ | std::views::values) alerts.append_range(book.firing() | std::views::values);
  std::ranges::stable_sort(alerts, std::greater{}, &watch::Alert::started_at);
  return alerts;
}

std::vector<FailingDuty> Board::failing() const {
  const std::scoped_lock lock(mutex_);
  std::vector<FailingDuty> all;
  for (const auto& [name, duty] : duties_) {
    if (duty.failing_since) all.push_back({.duty = name, .since = *duty.failing_since, .message = duty.failure});
  }
  return all;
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
  for (const Duty& duty : duties_ | std::views::values) others += duty.metrics;
  for (const auto& book : books_ | std::views::values) {
    for (const auto& alert : book.firing() | std::views::values)
      ++firing[{{"kind", alert.kind}, {"consumergroup", alert.group}, {"topic", alert.topic}}];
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
