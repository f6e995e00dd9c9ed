#include "testing/cluster_model.hpp"

#include <algorithm>

#include "testing/client_model.hpp"

namespace lazaret::testing {

ClusterModel::ClusterModel(World& world) : world_(world) {
  for (std::uint32_t topic = 0; topic < world.options.topics.size(); ++topic) {
    for (std::int32_t number = 0; number < world.setup.partitions; ++number) {
      const kafka::PartitionId id{.topic = topic, .partition = number};
      partitions_.try_emplace(id, world, id);
    }
  }
}

PartitionModel& ClusterModel::partition(std::string_view topic, std::int32_t number) {
  const auto& topics = world_.options.topics;
  return partition(
      {.topic = static_cast<std::uint32_t>(std::ranges::find(topics, topic) - topics.begin()), .partition = number});
}

void ClusterModel::join(const std::shared_ptr<ClientModel>& client) {
  std::erase_if(clients_, [&](const auto& each) { return each.expired() || each.lock() == client; });
  clients_.push_back(client);
  // Anywhere in the order, so that the same members do not always end up with the same partitions.
  members_.insert(members_.begin() + static_cast<std::ptrdiff_t>(world_.below(members_.size() + 1)), client);
  balance();
}

void ClusterModel::remove(const ClientModel& client) {
  std::erase_if(owners_, [&](const auto& owner) { return owner.second == &client; });
  std::erase_if(members_, [&](const auto& member) { return member.get() == &client; });
  balance();
}

void ClusterModel::release(const ClientModel& client, std::span<const kafka::PartitionId> partitions) {
  for (const kafka::PartitionId id : partitions) {
    if (owns(client, id)) owners_.erase(id);
  }
  balance();
}

bool ClusterModel::is_member(const ClientModel& client) const {
  return std::ranges::any_of(members_, [&](const auto& member) { return member.get() == &client; });
}

bool ClusterModel::owns(const ClientModel& client, kafka::PartitionId id) const {
  const auto owner = owners_.find(id);
  return owner != owners_.end() && owner->second == &client;
}

void ClusterModel::announce_records() {
  for (const auto& each : clients_) {
    if (const auto client = each.lock()) client->wake_soon();
  }
}

void ClusterModel::balance() {
  world_.excuse();
  for (std::size_t place = 0; place < members_.size(); ++place) {
    ClientModel& member = *members_[place];
    if (member.is_revoking()) continue;
    std::vector<kafka::PartitionId> to_give_up;
    std::size_t index = 0;
    for (const auto& [id, partition] : partitions_) {
      const bool should_own = index++ % members_.size() == place;
      if (!should_own && owns(member, id)) to_give_up.push_back(id);
      if (should_own && owners_.try_emplace(id, &member).second) member.assign(partition.assignment());
    }
    if (!to_give_up.empty()) member.revoke(std::move(to_give_up), false);
  }
}

}  // namespace lazaret::testing
