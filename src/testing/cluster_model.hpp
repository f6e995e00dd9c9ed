#pragma once

#include <map>
#include <memory>
#include <vector>

#include "testing/topics_model.hpp"

namespace lazaret::testing {

class ClientModel;

/// The topics, and the group's coordinator with cooperative rebalancing.
class ClusterModel {
 public:
  explicit ClusterModel(World& world);

  [[nodiscard]] PartitionModel& partition(kafka::PartitionId id) { return partitions_.at(id); }
  [[nodiscard]] PartitionModel& partition(std::string_view topic, std::int32_t number);
  [[nodiscard]] std::map<kafka::PartitionId, PartitionModel>& partitions() { return partitions_; }

  void join(const std::shared_ptr<ClientModel>& client);

  /// It has left, or its session has run out. Its partitions are free at once.
  void remove(const ClientModel& client);
  void release(const ClientModel& client, std::span<const kafka::PartitionId> partitions);

  [[nodiscard]] bool is_member(const ClientModel& client) const;
  [[nodiscard]] bool owns(const ClientModel& client, kafka::PartitionId id) const;

  /// Tells the clients that there is something new to read.
  void announce_records();
  void balance();

  Time writes_refused_until{};
  Time commits_refused_until{};

 private:
  World& world_;
  std::map<kafka::PartitionId, PartitionModel> partitions_;
  std::vector<std::shared_ptr<ClientModel>> members_;
  std::vector<std::weak_ptr<ClientModel>> clients_;
  std::map<kafka::PartitionId, const ClientModel*> owners_;
};

}  // namespace lazaret::testing
