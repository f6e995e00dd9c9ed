#pragma once

#include <set>

#include "broker/cluster.hpp"
#include "rocketmq/cluster/directory.hpp"

namespace lazaret::rocketmq {

/// Every broker has this group for tools to read under. A pull under another's name would use up its offset reset.
inline constexpr const char* kToolsGroup = "TOOLS_CONSUMER";
inline constexpr std::string_view kDeadLetterPrefix = "%DLQ%";
inline constexpr std::string_view kRetryPrefix = "%RETRY%";

/// RocketMQ as a `broker::Cluster`. Each of its files has one subject.
class Queues final : public broker::Cluster {
 public:
  explicit Queues(std::shared_ptr<Client> client) : client_(std::move(client)), directory_(*client_) {}

  // identity.cpp
  [[nodiscard]] Result<> greet();
  [[nodiscard]] std::string id() const override;
  [[nodiscard]] const broker::Dialect& dialect() const override;
  [[nodiscard]] std::string queue_name(std::int64_t partition) const override {
    return directory_.queue_name(partition);
  }

  // topics.cpp
  Result<broker::TopicInfo> topic(const std::string& name) override;
  Result<broker::TopicSettings> settings(const std::string& topic) override;
  Result<broker::TopicInfo> ensure_topic(const broker::TopicSpec& spec) override;
  Result<> ensure_partitions(const std::string& topic, std::int32_t partitions) override;
  Result<std::vector<broker::OffsetRange>> offsets(std::span<const broker::TopicPartition> partitions) override;
  Result<broker::Extents> extents(std::span<const std::string> topics) override;
  Result<broker::Rights> topic_rights(const std::string& /*topic*/) override { return {}; }
  Result<broker::Rights> group_rights(const std::string& /*group*/) override { return {}; }

  // groups.cpp
  Result<std::vector<std::string>> groups() override;
  Result<std::vector<broker::GroupInfo>> describe_groups(std::span<const std::string> names) override;

  // commits.cpp
  Result<std::vector<std::optional<broker::Commit>>> committed(
      const std::string& group, std::span<const broker::TopicPartition> partitions) override;
  Result<std::vector<Result<broker::Commits>>> all_commits(std::span<const std::string> groups) override;

  // moving.cpp
  Result<> move_offsets(const std::string& group,
                        const std::map<broker::TopicPartition, broker::Commit>& commits) override;
  Result<> can_redirect(const broker::TopicPartition& where) override;
  Result<> redirect(const std::string& group, const broker::TopicPartition& where,
                    const broker::Commit& commit) override;
  Result<bool> has_followed(const std::string& group, const broker::TopicPartition& where,
                            std::int64_t offset) override;

  // reading.cpp
  Result<> read(const broker::TopicPartition& from, broker::OffsetRange range,
                const std::function<bool(broker::StoredRecord&&)>& each) override;
  Result<std::vector<std::optional<std::int64_t>>> offsets_at(std::span<const broker::TopicPartition> partitions,
                                                              Time time) override;

  // writing.cpp
  Result<> write(std::span<const broker::Outgoing> records) override;

  // inspection.cpp
  Result<std::vector<broker::Weakness>> weaknesses(const std::string& group,
                                                   std::span<const std::string> topics) override;

 private:
  std::vector<Result<broker::OffsetRange>> ranges_of(std::span<const Queue> queues);
  Result<broker::Commits> commits_of(const std::string& group, std::span<const BrokerSet> brokers);
  Result<std::vector<Result<broker::Commits>>> commits_from_tables(std::span<const std::string> groups,
                                                                   std::span<const BrokerSet> brokers);
  Result<> reset(const std::string& group, const Queue& queue, std::int64_t offset);

  std::shared_ptr<Client> client_;
  Directory directory_;
  std::int64_t number_ = 0;     ///< What `id` spells.
  bool zero_for_none_ = false;  ///< RocketMQ 4 says 0 for a group that has never committed.
  mutable std::once_flag marked_;
  std::vector<std::string> unmarked_;  ///< The addresses of the brokers that do not keep the number yet.
};

/// The same call to each broker's master.
[[nodiscard]] std::vector<Addressed> to_each(std::span<const BrokerSet> brokers, const Call& call);

/// The field `offset` of a reply that must be `ok`.
[[nodiscard]] Result<std::int64_t> offset_in(Result<Frame> reply, const Doing& doing);

}  // namespace lazaret::rocketmq
