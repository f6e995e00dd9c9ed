// RocketMQ gives a cluster no id, and most are called DefaultCluster. So Lazaret takes a hash of the addresses that the
// brokers advertise, which every client sees alike, and has the brokers keep it as an offset for when those change.

#include <fmt/format.h>

#include "core/try.hpp"
#include "rocketmq/cluster/connect.hpp"
#include "rocketmq/cluster/queues.hpp"
#include "rocketmq/wire/compression.hpp"

namespace lazaret::rocketmq {
namespace {

/// Every broker has this topic.
constexpr const char* kIdTopic = "SELF_TEST_TOPIC";
constexpr std::int32_t kIdQueue = 999'999;
constexpr std::int32_t kUnusedQueue = 999'998;

std::int64_t number_for(std::span<const BrokerSet> brokers) {
  std::string addresses;
  for (const BrokerSet& broker : brokers) addresses += fmt::format("{} {}\n", broker.name, broker.address);
  return std::int64_t{body_checksum(addresses)} + 1;
}

}  // namespace

std::vector<Addressed> to_each(std::span<const BrokerSet> brokers, const Call& call) {
  std::vector<Addressed> calls;
  for (const BrokerSet& broker : brokers) calls.push_back({.address = broker.address, .call = call});
  return calls;
}

Result<> Queues::greet() {
  LAZARET_ASSIGN(const auto brokers, directory_.brokers());
  const auto replies = client_->call_all(to_each(brokers, committed_offset_call(kToolsGroup, kIdTopic, kIdQueue)));
  if (std::ranges::none_of(replies, [](const auto& reply) { return reply.has_value(); })) {
    return fail(fmt::format("the name server answers, and no broker does ({}). Clients must reach brokers at the "
                            "addresses that they advertise, as brokerIP1",
                            replies.front().error().message),
                replies.front().error().kind);
  }
  for (std::size_t i = 0; i < brokers.size(); ++i) {
    if (!replies[i] || replies[i]->code == Reply::denied) continue;
    const auto kept = replies[i]->code == Reply::ok ? replies[i]->number("offset").value_or(0) : 0;
    if (kept == 0) unmarked_.push_back(brokers[i].address);
    if (number_ == 0) number_ = kept;
  }
  if (number_ == 0) number_ = number_for(brokers);
  for (const auto& reply :
       client_->call_all(to_each(brokers, committed_offset_call(kToolsGroup, kIdTopic, kUnusedQueue)))) {
    zero_for_none_ = zero_for_none_ || (reply && reply->code == Reply::ok);
  }
  return {};
}

std::string Queues::id() const {
  // Not at the greeting, so that a command that only watches writes nothing. Without the right, the hash must do.
  std::call_once(marked_, [&] {
    for (const auto& address : unmarked_)
      std::ignore = client_->call(address, commit_offset_call(kToolsGroup, kIdTopic, kIdQueue, number_));
  });
  return fmt::format("rocketmq-{:08x}", number_);
}

const broker::Dialect& Queues::dialect() const {
  static constexpr broker::Dialect kRocketMq{
      .name = kBrokerName,
      .reset_offsets = "mqadmin resetOffsetByTime",
      .add_replicas = "Give each master a replica, and set brokerRole=SYNC_MASTER",
      .set_retention = "mqadmin updateBrokerConfig -n NAMESRV -c CLUSTER -k fileReservedTime -v {hours}",
      .dead_letter_prefix = kDeadLetterPrefix,
      .retry_prefix = kRetryPrefix};
  return kRocketMq;
}

Result<std::unique_ptr<broker::Cluster>> connect(std::shared_ptr<Client> client) {
  auto cluster = std::make_unique<Queues>(std::move(client));
  LAZARET_TRY(cluster->greet());
  return cluster;
}

}  // namespace lazaret::rocketmq
