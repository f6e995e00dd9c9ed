#include "server/scene.hpp"

#include <algorithm>
#include <ranges>

#include "clock/clock.hpp"

namespace lazaret::server {
namespace {

constexpr std::size_t kPointsKept = 360;
constexpr Duration kHourStep = Duration(std::chrono::hours(1)) / kPointsKept;
constexpr Duration kDayStep = Duration(std::chrono::hours(24)) / kPointsKept;

bool waits_for_a_person(const watch::Census::Cases& some) { return is_unresolved(some.state); }

void append_level(std::deque<Level>& levels, Level level, Duration step = Duration(1)) {
  level.at -= level.at.time_since_epoch() % step;
  if (!levels.empty() && levels.back().at == level.at) levels.pop_back();
  levels.push_back(level);
  if (levels.size() > kPointsKept) levels.pop_front();
}

}  // namespace

std::map<watch::Subscription, std::int64_t> Stock::open() const {
  std::map<watch::Subscription, std::int64_t> counts;
  for (const auto& some : census.cases | std::views::filter(waits_for_a_person))
    counts[{some.group, some.topic}] += some.count;
  return counts;
}

Result<Stock> take_stock(const cases::Desk& desk) {
  Stock stock{.at = now()};
  LAZARET_ASSIGN(stock.size, desk.db().integer("SELECT max(seq) FROM cases"));
  LAZARET_ASSIGN(stock.census, watch::take_census(desk, stock.at));
  auto open = stock.census.cases | std::views::filter(waits_for_a_person);
  if (const auto oldest = std::ranges::min_element(open, {}, &watch::Census::Cases::first_failure);
      oldest != open.end()) {
    LAZARET_TRY(desk.db().run(
        "SELECT id FROM cases WHERE cause = $1 AND state = $2 AND first_failure = $3 ORDER BY seq LIMIT 1",
        {oldest->cause, name(oldest->state), oldest->first_failure},
        [&](const sql::Row& row) { stock.oldest_open = row.bytes(0).value_or(""); }));
  }
  return stock;
}

void Scene::set_readings(std::vector<watch::Reading> readings, Time at) {
  std::map<watch::Subscription, std::int64_t> lags;
  for (const auto& each : readings) lags[{each.seen.group, each.seen.where.topic}] += each.lag.value_or(0);
  const std::scoped_lock lock(mutex_);
  view_.watched_at = at;
  view_.readings = std::make_shared<std::vector<watch::Reading>>(std::move(readings));
  auto open = view_.stock ? view_.stock->open() : decltype(lags){};
  for (const auto& [subscription, lag] : lags) {
    Level level{.at = at, .lag = lag};
    if (view_.waiting.contains(subscription)) level.waiting = view_.waiting[subscription];
    if (view_.stock) level.open = open[subscription];
    History& history = histories_[subscription];
    append_level(history.each_look, level);
    append_level(history.hour, level, kHourStep);
    append_level(history.day, level, kDayStep);
  }
  std::erase_if(histories_, [&](const auto& each) { return at - each.second.day.back().at > std::chrono::hours(24); });
}

void Scene::set_waiting(std::map<watch::Subscription, std::int64_t> waiting) {
  const std::scoped_lock lock(mutex_);
  view_.waiting = std::move(waiting);
}

void Scene::set_stock(Stock stock) {
  const std::scoped_lock lock(mutex_);
  view_.stock = std::make_shared<Stock>(std::move(stock));
}

Scene::View Scene::view() const {
  const std::scoped_lock lock(mutex_);
  return view_;
}

std::vector<Level> Scene::history(const watch::Subscription& which, Time since) const {
  const std::scoped_lock lock(mutex_);
  auto matching = histories_ | std::views::filter([&](const auto& each) {
                    return (which.first.empty() || which.first == each.first.first) &&
                           (which.second.empty() || which.second == each.first.second);
                  }) |
                  std::views::values;
  // The finest points that cover the time that is asked for, or very nearly.
  const auto covers = [&](std::deque<Level> History::* kept, Duration slack) {
    return std::ranges::all_of(matching, [&](const History& each) {
      return (each.*kept).size() < kPointsKept || (each.*kept).front().at <= since + slack;
    });
  };
  auto shown = &History::day;
  if (covers(&History::hour, kDayStep)) shown = &History::hour;
  if (covers(&History::each_look, 2 * kHourStep)) shown = &History::each_look;
  std::map<Time, Level> sums;
  for (const History& each : matching) {
    for (const Level& level : each.*shown) {
      if (level.at < since) continue;
      Level& sum = sums[level.at];
      sum.at = level.at;
      sum.lag += level.lag;
      if (level.waiting) sum.waiting = sum.waiting.value_or(0) + *level.waiting;
      if (level.open) sum.open = sum.open.value_or(0) + *level.open;
    }
  }
  return sums | std::views::values | std::views::drop(sums.size() - std::min(sums.size(), kPointsKept)) |
         std::ranges::to<std::vector>();
}

}  // namespace lazaret::server
