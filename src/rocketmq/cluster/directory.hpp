#pragma once

#include <chrono>
#include <mutex>

#include "broker/topic.hpp"
#include "rocketmq/net/client.hpp"

namespace lazaret::rocketmq {

struct BrokerSet {
  std::string name;
  std::string address;  ///< The master's. Empty while there is none.
  std::int32_t replicas = 0;
};

struct Queue {
  Shard shard;
  std::string topic;
  std::int32_t id = 0;

  [[nodiscard]] broker::TopicPartition where() const;
  [[nodiscard]] std::string name() const;  ///< `orders[broker-a:2]`
};

using BrokerConfig = std::map<std::string, std::string, std::less<>>;

/// Which brokers there are, and which of them has a partition. Any number of threads may use one.
class Directory {
 public:
  enum class Age : bool { recent, fresh };

  explicit Directory(Client& client) : client_(client) {}

  /// Sorted by name. The name servers forget a broker that is down.
  Result<std::vector<BrokerSet>> brokers();

  Result<std::vector<Shard>> shards(const std::string& topic, Age age = Age::recent);
  Result<std::vector<Queue>> queues(const std::string& topic, Age age = Age::recent);
  Result<Queue> find(const broker::TopicPartition& where);
  Result<std::vector<Queue>> find(std::span<const broker::TopicPartition> partitions);

  /// Empty unless the partition's broker has been seen.
  [[nodiscard]] std::string queue_name(std::int64_t partition) const;

  Result<BrokerConfig> config(const Shard& shard);

 private:
  struct Route {
    std::vector<Shard> shards;
    std::chrono::steady_clock::time_point read_at;
  };

  Client& client_;
  mutable std::mutex mutex_;
  std::map<std::string, Route> routes_;
  std::map<std::int64_t, std::string> names_;  ///< By each broker's first partition.
};

}  // namespace lazaret::rocketmq
