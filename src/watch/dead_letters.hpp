#pragma once

#include <map>

#include "broker/cluster.hpp"

// Dead-letter topics as the broker shows them, without a case store.

namespace lazaret::watch {

/// Whether the broker keeps a group's records there between their attempts.
[[nodiscard]] bool is_brokers_retry_topic(const broker::Cluster& cluster, std::string_view topic);

[[nodiscard]] bool has_topic(const broker::Extents& extents, const std::string& topic);

/// Of the names that Lazaret, Spring and common habit give the dead-letter topics of these, those that exist, each with
/// its topic. `quarantine_of` gives Lazaret's own name for a group's.
using Subscription = std::pair<std::string, std::string>;  ///< A group, which may be empty, and a topic.
using QuarantineOf = std::function<std::string(const Subscription&)>;
[[nodiscard]] Result<std::map<std::string, std::string>> find_dead_letter_topics(
    broker::Cluster& cluster, std::span<const Subscription> subscriptions, const QuarantineOf& quarantine_of);

/// How far a case store has collected a dead-letter topic.
struct Pile {
  std::int64_t held = 0;  ///< In offsets, as is `uncollected`.
  std::int64_t uncollected = 0;
  bool ever_collected = false;
  std::optional<Time> oldest_uncollected{};
  std::optional<Duration> retention{};  ///< Nothing if it is unlimited, or we may not ask.

  /// Whether an uncollected record has used three quarters of its time.
  [[nodiscard]] bool is_near_expiry(Time now) const {
    return retention && oldest_uncollected && now - *oldest_uncollected > *retention / 4 * 3;
  }
};

[[nodiscard]] Result<Pile> pile_of(broker::Cluster& cluster, const std::string& topic);

/// Nothing if it is unlimited.
[[nodiscard]] std::optional<Duration> retention_of(const broker::TopicSettings& settings);

/// What the latest dead letters of a topic have in common.
struct Recent {
  std::int64_t last_hour = 0;  ///< All of that hour's, in offsets.
  std::int64_t sampled = 0;
  std::int64_t without_origin = 0;
  std::int64_t from_itself = 0;  ///< Those that were read from this very topic.
  std::string commonest{};       ///< Among the sampled of that hour, with how many had it.
  std::int64_t of_commonest = 0;
};

/// Reads up to a few hundred from the end of each partition, and passes over other groups'.
[[nodiscard]] Result<Recent> recent_of(broker::Cluster& cluster, const broker::TopicInfo& topic,
                                       const std::string& group, Time now);

}  // namespace lazaret::watch
