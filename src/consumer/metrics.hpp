#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>

#include "broker/cluster.hpp"
#include "lazaret/options.hpp"
#include "lazaret/status.hpp"

namespace lazaret::consumer {

using Ends = std::map<broker::TopicPartition, std::int64_t>;

/// Asks the brokers, over a connection that it opens at first use. What the consumer's own client remembers goes stale
/// while a partition is paused, which is just when its lag matters.
class EndOffsets {
 public:
  explicit EndOffsets(const Options& options) : options_(options) {}

  /// Empty if the brokers fail, or are slow to answer.
  [[nodiscard]] Ends of(const std::vector<PartitionStatus>& partitions);

 private:
  Ends ask(const std::vector<broker::TopicPartition>& partitions);

  const Options& options_;
  std::mutex mutex_;
  std::unique_ptr<broker::Cluster> cluster_;
  std::shared_future<Ends> asking_;  ///< Last, so that it ends first.
};

[[nodiscard]] std::string metrics_text(const Options& options, const Status& status, const Ends& ends);

}  // namespace lazaret::consumer
