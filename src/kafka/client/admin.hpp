#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "broker/cluster.hpp"
#include "kafka/client/client.hpp"
#include "kafka/client/errors.hpp"

namespace lazaret::kafka {

inline constexpr int kAdminTimeoutMs = 10'000;

/// The half of `broker::Cluster` that is Kafka's admin API. Its client belongs to no group.
class Admin : public broker::Cluster {
 public:
  explicit Admin(ClientSpec spec) : spec_(std::move(spec)) {}

  /// Waits for a broker's first answer, or says why there is none. From then on the client logs.
  [[nodiscard]] Result<> greet();

  [[nodiscard]] std::string id() const override { return id_; }
  [[nodiscard]] const broker::Dialect& dialect() const override;
  Result<> can_redirect(const broker::TopicPartition& where) override;

  Result<broker::TopicInfo> topic(const std::string& name) override;
  Result<broker::TopicSettings> settings(const std::string& topic) override;
  Result<broker::TopicInfo> ensure_topic(const broker::TopicSpec& spec) override;
  Result<> ensure_partitions(const std::string& topic, std::int32_t partitions) override;

  Result<std::vector<broker::OffsetRange>> offsets(std::span<const broker::TopicPartition> partitions) override;
  Result<std::vector<std::string>> groups() override;
  Result<std::vector<broker::GroupInfo>> describe_groups(std::span<const std::string> names) override;
  Result<std::vector<std::optional<broker::Commit>>> committed(
      const std::string& group, std::span<const broker::TopicPartition> partitions) override;
  Result<> move_offsets(const std::string& group,
                        const std::map<broker::TopicPartition, broker::Commit>& commits) override;

  Result<std::vector<Result<broker::Commits>>> all_commits(std::span<const std::string> groups) override;
  Result<broker::Extents> extents(std::span<const std::string> topics) override;
  Result<std::vector<std::optional<std::int64_t>>> offsets_at(std::span<const broker::TopicPartition> partitions,
                                                              Time time) override;
  Result<broker::Rights> topic_rights(const std::string& topic) override;
  Result<broker::Rights> group_rights(const std::string& group) override;

 private:
  /// Keeps its client alive, which may be replaced meanwhile.
  struct Reply {
    std::shared_ptr<Client> client;
    EventHandle event;

    [[nodiscard]] rd_kafka_event_t* get() const { return event.get(); }
  };

  using Send = std::function<void(rd_kafka_t*, rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>;

  /// Sends a request and waits for its reply, which may hold an error. Gives no event if `give_up` says so first.
  static Reply await(std::shared_ptr<Client> client, rd_kafka_admin_op_t operation, const Send& send,
                     const std::function<bool()>& give_up = {});

  /// The present client, or a new one if that is `stale`.
  Result<std::shared_ptr<Client>> client(const Client* stale = nullptr);
  Result<Reply> ask(rd_kafka_admin_op_t operation, const Attempt& attempt, const Send& send);
  Result<broker::TopicInfo> await_leaders(const std::string& name, std::int32_t partitions);
  Result<std::map<broker::TopicPartition, std::int64_t>> list_offsets(
      std::span<const broker::TopicPartition> partitions, std::int64_t which,
      rd_kafka_IsolationLevel_t isolation = RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED);
  Result<Reply> describe_topics(std::span<const std::string> names, bool with_rights);

  ClientSpec spec_;
  std::mutex mutex_;
  std::shared_ptr<Client> client_;
  std::string id_;
};

/// The array that one of librdkafka's getters gives with its length.
template <class Object, class Item>
[[nodiscard]] std::span<Item> items_of(Item* (*getter)(const Object*, std::size_t*), const Object* object) {
  std::size_t count = 0;
  Item* first = getter(object, &count);
  return {first, count};
}

[[nodiscard]] broker::Commit commit_of(const rd_kafka_topic_partition_t& entry);

/// Nothing, or the error that librdkafka attached to one item of a reply.
[[nodiscard]] Result<> check_item(const rd_kafka_error_t* error, const Attempt& attempt);

}  // namespace lazaret::kafka
