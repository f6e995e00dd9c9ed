#pragma once

#include <list>
#include <map>
#include <mutex>

#include "clock/clock.hpp"
#include "server/webhook.hpp"
#include "watch/dead_letters.hpp"

namespace lazaret::server {

/// What one round of a duty found.
struct Findings {
  std::vector<watch::Alert> alerts{};  ///< All of the duty's that hold.
  std::string metrics{};
  bool at_a_glance = false;  ///< One round sees all, without those before it.
};

/// An alert, and the book that it is in.
struct Booked {
  std::string book;
  watch::Alert alert;
};

struct FailingDuty {
  std::string duty;
  Time since{};
  std::string message;
};

/// Where the duties of `serve` meet each other and the outside. Any thread may use it.
class Board {
 public:
  Board(std::string cluster, Log log, Duration patience, Duration interval)
      : cluster_(std::move(cluster)), log_(std::move(log)), patience_(patience), warm_up_(patience + 4 * interval) {}

  /// Before any duty runs.
  void add_webhook(http::Url url, std::string secret) {
    webhooks_.emplace_back(std::move(url), std::move(secret), log_);
  }

  /// A round that failed resolves none of its duty's alerts and withdraws its metrics. If that lasts, it is an alert
  /// itself.
  void report(const std::string& duty, Result<Findings> round, Duration took);

  [[nodiscard]] watch::AlertBook book_of(const std::string& duty);
  [[nodiscard]] std::string metrics() const;

  /// Newest first.
  [[nodiscard]] std::vector<watch::Alert> firing() const;
  [[nodiscard]] std::vector<FailingDuty> failing() const;

  /// What has been announced since the last call, as the books now have it.
  [[nodiscard]] std::vector<Booked> take_news();

  /// Takes the store's alerts for its own. Unless it `leads`, it raises none for a while. Refuses while it has news.
  bool adopt(std::span<const Booked> alerts, bool leads);

  /// What the groups read, as last seen. Nothing until they have been.
  void set_subscriptions(std::vector<watch::Subscription> subscriptions);
  [[nodiscard]] std::optional<std::vector<watch::Subscription>> subscriptions() const;

 private:
  struct Duty {
    std::string metrics{};
    Duration took{};
    std::optional<Time> failing_since{};
    std::string failure{};
    std::optional<Time> first_success{};
  };

  void announce(const std::string& book, std::vector<watch::Alert> holding, bool warm, Time now);

  std::string cluster_;
  Log log_;
  Duration patience_;
  Duration warm_up_;  ///< How long a new process takes to see again what held before it.
  Time began_ = now();
  Time following_until_{};
  mutable std::mutex mutex_;
  std::map<std::string, Duty> duties_;
  std::map<std::string, watch::AlertBook> books_;  ///< One for each duty, and one for the alert that it fails.
  std::vector<Booked> news_;
  std::optional<std::vector<watch::Subscription>> subscriptions_;
  std::list<Webhook> webhooks_;
};

}  // namespace lazaret::server
