#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "kafka/member/backing.hpp"
#include "kafka/member/join.hpp"
#include "kafka/member/log_reader.hpp"
#include "kafka/member/takeover.hpp"
#include "kafka/member/writer.hpp"

namespace lazaret::kafka {

/// The group's member on librdkafka.
class Member final : public Membership, public std::enable_shared_from_this<Member> {
 public:
  Member(Options options, std::shared_ptr<LineToCaller> caller, std::unique_ptr<broker::Cluster> cluster,
         std::vector<TopicSet> topics);
  ~Member() override;
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;

  [[nodiscard]] Result<> subscribe();
  void leave() override;

  bool poll(GroupEvents& events) override;
  std::size_t fetch(std::span<Fetched> into) override;
  void release(void* handle) override { rd_kafka_message_destroy(static_cast<rd_kafka_message_t*>(handle)); }
  [[nodiscard]] const detail::Backing& backing() const override { return kMessageBacking; }
  void pause(PartitionId source) override;
  void resume(PartitionId source, std::int64_t offset) override;
  void follow(PartitionId source, std::int64_t offset) override { follower_.start(source, offset); }
  void load(PartitionId source, std::int64_t offset) override { loader_.start(source, offset); }
  void write(const Write& write) override { writer_.write(write); }
  void commit(std::span<const OffsetCommit> commits) override;
  void revoked() override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Owned {
    std::int64_t next = 0;  ///< One past what `fetch` last gave.
    std::int64_t next_at_check = -1;
    bool paused = false;
    bool stalled = false;
    bool broken = false;  ///< After a damaged batch the client's place cannot be trusted, so nothing more is taken.
  };

  /// A rebalance that librdkafka waits for us to carry out.
  struct Change {
    bool assigns = false;
    std::vector<PartitionId> partitions;
  };

  // member.cpp
  static void on_commit(rd_kafka_t* client, rd_kafka_resp_err_t code, rd_kafka_topic_partition_list_t* list,
                        void* opaque);
  void close();
  void drop_client();
  void on_group_error(const rd_kafka_message_t& error, GroupEvents& events);
  [[nodiscard]] Takeover takeover(std::uint32_t topic);
  [[nodiscard]] Error group_error(rd_kafka_resp_err_t code, std::string_view action, std::string_view topic,
                                  std::string_view detail = {}) const;
  [[nodiscard]] PartitionList list_of(std::span<const PartitionId> partitions) const;
  [[nodiscard]] std::uint32_t topic_index(std::string_view name) const;
  [[nodiscard]] rd_kafka_t* handle() const { return client_->get(); }

  // member_rebalance.cpp
  static void on_rebalance(rd_kafka_t* client, rd_kafka_resp_err_t code, rd_kafka_topic_partition_list_t* list,
                           void* opaque);
  void plan_assignment(std::vector<PartitionId> partitions);
  void assign(const std::vector<Assignment>& assignments, GroupEvents& events);
  void carry_out(const PartitionList& list);
  [[nodiscard]] bool plan_rejoin();
  [[nodiscard]] bool rejoin(GroupEvents& events);

  // member_fetch.cpp
  void on_fetch_error(PartitionId source, Owned& owned, const rd_kafka_message_t& error);
  void report_damage(PartitionId source, std::int64_t offset, std::string_view what);

  // member_checks.cpp
  void check_now_and_then();
  void check_topic(std::uint32_t topic);
  void check_stall(PartitionId source, std::int64_t next);
  void check_offset(PartitionId source, std::int64_t next, std::string detail);

  Site site_;
  std::unique_ptr<Client> client_;
  QueueHandle group_queue_;
  QueueHandle records_;  ///< Apart from the group's queue, so that it can be left unread while the group is polled.
  Writer writer_{site_};
  LogReader follower_{site_, LogReader::Job::follow};
  LogReader loader_{site_, LogReader::Job::load};

  std::map<PartitionId, Owned> owned_;
  std::optional<Change> change_;
  std::vector<PartitionId> committing_;
  std::vector<rd_kafka_message_t*> batch_;
  std::optional<Clock::time_point> refused_since_;  ///< When the group first refused this static member.
  std::optional<Clock::time_point> rejoin_at_;
  bool left_ = false;
  bool closed_ = false;
  bool checking_ = false;
  Clock::time_point last_check_ = Clock::now();
  bool check_soon_ = false;
};

}  // namespace lazaret::kafka
