#include <algorithm>

#include "app/routing.hpp"
#include "broker/client_id.hpp"
#include "rocketmq/wire/compression.hpp"
#include "rocketmq/wire/entry.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::app {
namespace {

class RocketMqRouting final : public cases::Routing {
 public:
  explicit RocketMqRouting(std::shared_ptr<broker::Cluster> cluster) : cluster_(std::move(cluster)) {}

  /// Only our consumer creates that topic, and reads it under the group's name.
  Result<std::optional<std::string>> group_topic(const broker::TopicInfo& topic, const std::string& group) override {
    const auto own = cluster_->topic(rocketmq::retry_topic(topic.name, group));
    if (!own && own.error().kind == Error::Kind::not_found) return std::nullopt;
    if (!own) return std::unexpected(own.error());
    LAZARET_ASSIGN(const auto commits, cluster_->committed(group, broker::partitions_of(*own)));
    if (std::ranges::none_of(commits, [](const auto& commit) { return commit.has_value(); })) return std::nullopt;
    // After a roll-back the topic is still there, and nobody reads it.
    LAZARET_ASSIGN(const auto groups, cluster_->describe_groups({&group, 1}));
    const auto& members = groups.front().members;
    const auto is_ours = [](const broker::GroupMember& member) { return broker::is_lazaret(member.client_id); };
    return members.empty() || std::ranges::any_of(members, is_ours) ? std::optional(own->name) : std::nullopt;
  }

  /// On the broker of its origin, so that a queue's cases keep their order. Any broker will do if that one is gone.
  [[nodiscard]] std::optional<std::int32_t> group_partition(const broker::TopicInfo& topic,
                                                            const cases::Case& head) const override {
    const auto beside = [](std::int64_t partition) {
      return static_cast<std::int32_t>(partition - (partition % rocketmq::kQueuesABroker) + rocketmq::kEntryQueue);
    };
    return beside(topic.has(beside(head.origin_partition)) ? head.origin_partition : topic.nth(0));
  }

  [[nodiscard]] Message address(format::Envelope envelope, const std::string& ticket) const override {
    return rocketmq::to_message(rocketmq::Entry{.envelope = std::move(envelope), .ticket = ticket});
  }

  [[nodiscard]] std::optional<Receipt> receipt(Message stored) const override {
    return rocketmq::receipt_from(stored).transform(
        [](const auto& found) { return Receipt{.ticket = found.ticket, .handled = found.handled}; });
  }

  /// RocketMQ's client has no rule for keys, so any that keeps a key together will do.
  [[nodiscard]] std::int32_t partition_for(std::string_view key, std::int32_t partitions) const override {
    return static_cast<std::int32_t>(rocketmq::body_checksum(key) % static_cast<std::uint32_t>(partitions));
  }

 private:
  std::shared_ptr<broker::Cluster> cluster_;
};

}  // namespace

std::shared_ptr<cases::Routing> rocketmq_routing(std::shared_ptr<broker::Cluster> cluster) {
  return std::make_shared<RocketMqRouting>(std::move(cluster));
}

}  // namespace lazaret::app
