#pragma once

#include <list>
#include <map>
#include <mutex>

#include "server/webhook.hpp"
#include "watch/dead_letters.hpp"

namespace lazaret::server {

/// What one round of a duty found.
struct Findings {
  std::vector<watch::Alert> alerts{};  ///< All of the duty's that hold.
  std::string metrics{};
};

/// Where the duties of `serve` meet each other and the outside. Any thread may use it.
class Board {
 public:
  Board(std::string cluster, Log log, Duration patience)
      : cluster_(std::move(cluster)), log_(std::move(log)), patience_(patience) {}

  /// Before any duty runs.
  void add_webhook(http::Url url, std::string secret) {
    webhooks_.emplace_back(std::move(url), std::move(secret), log_);
  }

  /// A round that failed resolves none of its duty's alerts and withdraws its metrics. If that lasts, it is an alert
  /// itself.
  void report(const std::string& duty, Result<Findings> round, Duration took);

  [[nodiscard]] watch::AlertBook book_of(const std::string& duty);
  [[nodiscard]] std::string metrics() const;

  /// What the groups read, as last seen. Nothing until they have been.
  void set_subscriptions(std::vector<watch::Subscription> subscriptions);
  [[nodiscard]] std::optional<std::vector<watch::Subscription>> subscriptions() const;

 private:
  struct Duty {
    watch::AlertBook book{};
    watch::AlertBook own_book{};  ///< For the alert that the duty fails.
    std::string metrics{};
    Duration took{};
    std::optional<Time> failing_since{};
  };

  void announce(const std::vector<watch::Alert>& news);

  std::string cluster_;
  Log log_;
  Duration patience_;
  mutable std::mutex mutex_;
  std::map<std::string, Duty> duties_;
  std::optional<std::vector<watch::Subscription>> subscriptions_;
  std::list<Webhook> webhooks_;
};

}  // namespace lazaret::server
