#pragma once

#include <map>
#include <set>

#include "watch/tracker.hpp"

// From what holds now to what is news. No I/O and no clock.

namespace lazaret::watch {

/// docs/alerts.md defines the fields. None of them holds a record's key, its value or a failure's message.
struct Alert {
  std::string kind{};
  std::string group{};
  std::string topic{};
  std::string cause{};
  std::set<std::int32_t> partitions{};
  std::set<std::string> queues{};  ///< The same by their names, on RocketMQ.
  std::string summary{};
  std::string action{};

  // The book fills these in.
  std::string id{};
  std::string status{};
  Time started_at{};
  std::optional<Time> ended_at{};
};

/// The alerts that one kind of check has raised.
class AlertBook {
 public:
  /// Takes all that holds now. Gives what has begun, spread to more partitions, or ended.
  [[nodiscard]] std::vector<Alert> update(std::vector<Alert> holding, Time now);

  /// Takes in an alert that was raised elsewhere, or before a restart. It is not news.
  void adopt(const Alert& alert) { firing_[alert.id] = alert; }

  [[nodiscard]] bool is_firing(const Alert& alert) const;
  [[nodiscard]] const std::map<std::string, Alert>& firing() const { return firing_; }

 private:
  std::map<std::string, Alert> firing_;
};

/// One alert for each kind of trouble on each topic of a group, however many partitions have it.
class PartitionRules {
 public:
  explicit PartitionRules(std::int64_t lag_limit) : lag_limit_(lag_limit) {}

  /// Call it once for each survey.
  [[nodiscard]] std::vector<Alert> check(std::span<const Reading> readings);

 private:
  struct Streak {
    int above = 0;
    int within = 0;
  };

  std::int64_t lag_limit_;
  std::map<std::pair<std::string, broker::TopicPartition>, Streak> streaks_;
};

}  // namespace lazaret::watch
