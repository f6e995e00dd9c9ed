#pragma once

#include <deque>
#include <mutex>

#include "watch/census.hpp"
#include "watch/dead_letters.hpp"

namespace lazaret::server {

/// The case store in numbers.
struct Stock {
  watch::Census census{};
  std::string oldest_open{};  ///< A case's id.
  Time at{};
  std::int64_t size = 0;  ///< Of the whole store.

  /// How many cases are open or fixed.
  [[nodiscard]] std::map<watch::Subscription, std::int64_t> open() const;
};

[[nodiscard]] Result<Stock> take_stock(const cases::Desk& desk);

/// Of one subscription, or the sum of several.
struct Level {
  Time at{};
  std::int64_t lag = 0;
  std::optional<std::int64_t> waiting{};
  std::optional<std::int64_t> open{};
};

/// What the duties last saw, and how it has changed, for the API to show without asking a broker. Any thread may use
/// it.
class Scene {
 public:
  struct View {
    std::optional<Time> watched_at{};
    std::shared_ptr<const std::vector<watch::Reading>> readings = std::make_shared<std::vector<watch::Reading>>();
    std::map<watch::Subscription, std::int64_t> waiting{};  ///< Only of groups that run Lazaret.
    std::shared_ptr<const Stock> stock{};
  };

  /// Also adds a point to each subscription's history.
  void set_readings(std::vector<watch::Reading> readings, Time at);
  void set_waiting(std::map<watch::Subscription, std::int64_t> waiting);
  void set_stock(Stock stock);

  [[nodiscard]] View view() const;

  /// Oldest first. An empty group or topic is any.
  [[nodiscard]] std::vector<Level> history(const watch::Subscription& which, Time since) const;

 private:
  struct History {
    std::deque<Level> each_look{};
    std::deque<Level> hour{};
    std::deque<Level> day{};
  };

  mutable std::mutex mutex_;
  View view_;
  std::map<watch::Subscription, History> histories_;
};

}  // namespace lazaret::server
