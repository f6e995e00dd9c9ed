#include "app/routing.hpp"

#include <algorithm>

#include "kafka/client/partitioner.hpp"
#include "kafka/log/entry.hpp"
#include "kafka/log/marks.hpp"

namespace lazaret::app {
namespace {

class KafkaRouting final : public cases::Routing {
 public:
  explicit KafkaRouting(std::shared_ptr<broker::Cluster> cluster) : cluster_(std::move(cluster)) {}

  /// One partition's commit is enough, as in a rolling deploy. A record in a log that nobody reads can be sent again;
  /// one that went to the original topic has reached every group.
  Result<std::optional<std::string>> group_topic(const broker::TopicInfo& topic, const std::string& group) override {
    LAZARET_ASSIGN(const auto commits, cluster_->committed(group, broker::partitions_of(topic)));
    const auto is_ours = [](const auto& commit) {
      return commit && kafka::marks_from(commit->metadata) != kafka::Marks{};
    };
    if (std::ranges::none_of(commits, is_ours)) return std::nullopt;
    const auto log = cluster_->topic(kafka::retry_topic(topic.name, group));
    if (log) return log->name;
    if (log.error().kind == Error::Kind::not_found) return std::nullopt;
    return std::unexpected(log.error());
  }

  [[nodiscard]] std::optional<std::int32_t> group_partition(const broker::TopicInfo& topic,
                                                            const cases::Case& head) const override {
    if (!topic.has(head.origin_partition) || head.origin_offset < 0) return std::nullopt;
    return static_cast<std::int32_t>(head.origin_partition);
  }

  [[nodiscard]] Message address(format::Envelope envelope, const std::string& ticket) const override {
    kafka::EntryKey key{.topic_id = envelope.origin.topic_id, .offset = envelope.origin.offset, .plan = ticket};
    return kafka::encode(kafka::Entry{.key = std::move(key), .envelope = std::move(envelope)});
  }

  [[nodiscard]] std::optional<Receipt> receipt(Message stored) const override {
    if (stored.value) return std::nullopt;
    const auto record = kafka::decode(std::move(stored));
    const auto* tombstone = record ? std::get_if<kafka::Tombstone>(&*record) : nullptr;
    if (tombstone == nullptr) return std::nullopt;
    return Receipt{.ticket = tombstone->key.plan, .handled = tombstone->outcome == kafka::Tombstone::Outcome::handled};
  }

  [[nodiscard]] std::int32_t partition_for(std::string_view key, std::int32_t partitions) const override {
    return kafka::java_partition(key, partitions);
  }

 private:
  std::shared_ptr<broker::Cluster> cluster_;
};

}  // namespace

std::shared_ptr<cases::Routing> kafka_routing(std::shared_ptr<broker::Cluster> cluster) {
  return std::make_shared<KafkaRouting>(std::move(cluster));
}

}  // namespace lazaret::app
