#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "kafka/log/group_client.hpp"
#include "kafka/member/topics.hpp"

namespace lazaret::kafka {

using Commits = std::map<broker::TopicPartition, broker::Commit>;

/// Finds out where newly assigned partitions of one topic begin. It blocks.
struct Takeover {
  broker::Cluster& cluster;
  const Options& options;
  const TopicSet& topics;
  std::function<Result<>(const Commits&)> commit;  ///< As the member that we are.

  /// An error of kind `failed` may pass if this is tried again; the others will not.
  [[nodiscard]] Result<std::vector<Assignment>> plan(std::span<const PartitionId> partitions) const;

  /// Fails unless the topic and its retry log are still the ones that the consumer started with.
  [[nodiscard]] Result<broker::TopicInfo> check_identity() const;

  /// Fails if the partition no longer holds this offset, and says how to go on.
  [[nodiscard]] Result<> check_offset(std::int32_t partition, std::int64_t offset, broker::OffsetRange held) const;
};

}  // namespace lazaret::kafka
