#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lazaret/error.hpp"

// What Lazaret calls queues and its own topics. All of it is stored, so none of it changes.

namespace lazaret::rocketmq {

inline constexpr std::int32_t kQueuesABroker = 1000;

/// A queue as one number: its id, plus 1,000 times a number for its broker. `broker-a` to `broker-z` have 0 to 25, and
/// any other name has a hash. So a number never comes to mean another queue when a broker is added or is down.
[[nodiscard]] std::int32_t partition_of(std::string_view broker, std::int32_t queue);

[[nodiscard]] inline std::int32_t queue_of(std::int32_t partition) { return partition % kQueuesABroker; }

[[nodiscard]] inline bool is_on(std::int32_t partition, std::string_view broker) {
  return partition_of(broker, queue_of(partition)) == partition;
}

/// Fills in `Options::quarantine_topic`. RocketMQ allows no dots, so they become underscores.
[[nodiscard]] std::string quarantine_topic(std::string_view pattern, std::string_view topic, std::string_view group);

/// The topic that reaches one group alone, with its waiting and redriven records. It is on each broker of `topic`.
[[nodiscard]] std::string retry_topic(std::string_view topic, std::string_view group);

/// The queues of a retry topic.
inline constexpr std::int32_t kEntryQueue = 0;  ///< Entries, and the receipts for those that were redriven.
inline constexpr std::int32_t kTrialQueue = 1;  ///< Entries that may kill the process, and are taken one at a time.
inline constexpr std::int32_t kRetryQueues = 2;

/// Refuses what a broker would. `kind` is "topic" or "group".
[[nodiscard]] Result<> check_name(std::string_view kind, std::string_view name);

}  // namespace lazaret::rocketmq
