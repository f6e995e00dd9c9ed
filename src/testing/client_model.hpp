#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "testing/cluster_model.hpp"

namespace lazaret::testing {

/// One process's connection to the model cluster, over a network that delays, refuses and loses.
class ClientModel final : public kafka::GroupClient, public std::enable_shared_from_this<ClientModel> {
 public:
  static constexpr std::size_t kMaxFetch = 512;

  ClientModel(World& world, ClusterModel& cluster) : world_(world), cluster_(cluster) {}

  bool poll(kafka::GroupEvents& events) override;
  std::size_t fetch(std::span<kafka::Fetched> into) override;
  void release(void* /*handle*/) override {}
  [[nodiscard]] const detail::Backing& backing() const override;
  void pause(kafka::PartitionId source) override { reading_.at(source).paused = true; }
  void resume(kafka::PartitionId source, std::int64_t offset) override;
  void follow(kafka::PartitionId source, std::int64_t offset) override;
  void load(kafka::PartitionId source, std::int64_t offset) override;
  void write(const kafka::Write& write) override;
  void commit(std::span<const kafka::OffsetCommit> commits) override;
  void revoked() override;

  // For the coordinator.
  void assign(const kafka::Assignment& assignment);
  void revoke(std::vector<kafka::PartitionId> partitions, bool lost);
  [[nodiscard]] bool is_revoking() const { return !revoking_.empty(); }

  /// It learns that its session has run out, gives everything up, and joins again.
  void learn_of_expulsion();

  /// Called before each effect. Returns false if the process is dead, perhaps from this moment.
  bool survives();
  void wake_soon();

  /// Notes an unclean handover if the broker has refused anything lately.
  void note_handover();

  std::function<void()> wake;
  bool dead = false;
  std::size_t largest_fetch_bytes = 0;

 private:
  using Event = std::function<void(kafka::GroupEvents&)>;

  struct Reading {
    std::int64_t next = 0;
    bool paused = false;
    std::int64_t next_in_log = INT64_MAX;
    Time log_stalled_until{};
    std::uint64_t assignment = 0;
  };

  void post(Event event);

  /// Runs `request` at the broker, after every earlier request, and posts the event that it returns.
  void send(std::function<Event()> request);
  [[nodiscard]] bool refused(double chance, Time until);
  void note_refusal();
  [[nodiscard]] bool follow_log(kafka::PartitionId source, kafka::GroupEvents& events);

  World& world_;
  ClusterModel& cluster_;
  std::deque<Event> events_;
  std::map<kafka::PartitionId, Reading> reading_;
  std::vector<kafka::PartitionId> revoking_;
  std::uint64_t assignments_ = 0;
  bool expelled_ = false;
  bool waking_ = false;
  Time last_arrival_{};
  Time last_answer_{};
  Time last_refusal_{};
};

}  // namespace lazaret::testing
