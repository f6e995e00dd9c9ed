#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace lazaret::broker {

struct TopicPartition {
  std::string topic;
  std::int32_t partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

struct TopicInfo {
  std::string name;
  /// Changes when the topic is deleted and created again. Letters, digits, `-` and `_`. RocketMQ has none.
  std::string id;
  std::int32_t partitions = 0;  ///< How many there are.
  std::int32_t replicas = 0;
  std::vector<std::int32_t> queues{};  ///< RocketMQ's partitions, in order. Empty where they count up from 0.

  [[nodiscard]] bool has(std::int64_t partition) const {
    return queues.empty() ? partition >= 0 && partition < partitions : std::ranges::binary_search(queues, partition);
  }

  /// Counts through the partitions, and round again.
  [[nodiscard]] std::int32_t nth(std::int32_t index) const {
    return queues.empty() ? index % partitions : queues[index % partitions];
  }
};

[[nodiscard]] inline std::vector<TopicPartition> partitions_of(const TopicInfo& topic) {
  std::vector<TopicPartition> all;
  all.reserve(topic.partitions);
  for (std::int32_t i = 0; i < topic.partitions; ++i) all.push_back({.topic = topic.name, .partition = topic.nth(i)});
  return all;
}

/// A partition as people know it. `queue` is from `Cluster::queue_name`.
[[nodiscard]] inline std::string spelled(std::int64_t partition, const std::string& queue) {
  return queue.empty() ? std::to_string(partition) : queue;
}

}  // namespace lazaret::broker
