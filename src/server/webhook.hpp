#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "lazaret/options.hpp"
#include "server/http/http.hpp"
#include "watch/alerts.hpp"

namespace lazaret::server {

/// Posts alerts to one URL, in order, on a thread of its own. docs/alerts.md has the format and the rules.
class Webhook {
 public:
  Webhook(http::Url url, std::string secret, Log log);

  /// Returns at once.
  void send(const std::string& cluster, std::span<const watch::Alert> alerts);

  [[nodiscard]] std::uint64_t failures() const { return failures_; }
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  struct Notice {
    std::string id;
    std::string body;
  };

  void work(const std::stop_token& stop);

  /// Returns whether that is the end of it.
  bool deliver(const Notice& notice, bool first_try);

  http::Url url_;
  std::string secret_;
  Log log_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<Notice> queue_;
  std::atomic<std::uint64_t> failures_ = 0;
  std::atomic<std::uint64_t> dropped_ = 0;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace lazaret::server
