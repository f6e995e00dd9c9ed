#include "rocketmq/cluster/directory.hpp"

#include <fmt/format.h>

#include "format/words.hpp"
#include "rocketmq/cluster/connect.hpp"
#include "rocketmq/net/json_body.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr auto kRouteLife = std::chrono::seconds(1);

std::vector<BrokerSet> brokers_in(const nlohmann::json& info) {
  std::vector<BrokerSet> brokers;
  for (const auto& [name, broker] : info.at("brokerAddrTable").items()) {
    const auto& addresses = broker.at("brokerAddrs");
    brokers.push_back(
        {.name = name, .address = addresses.value("0", ""), .replicas = static_cast<std::int32_t>(addresses.size())});
  }
  return brokers;
}

}  // namespace

broker::TopicPartition Queue::where() const { return {.topic = topic, .partition = partition_of(shard.broker, id)}; }

std::string Queue::name() const { return fmt::format("{}[{}:{}]", topic, shard.broker, id); }

Result<std::vector<BrokerSet>> Directory::brokers() {
  LAZARET_ASSIGN(auto reply, client_.call_name_server({.request = Request::cluster_info}));
  if (reply.code == Reply::unsupported) {
    return fail("that address is a RocketMQ broker or a proxy. Give a name server's, which usually has port 9876",
                Error::Kind::usage);
  }
  LAZARET_ASSIGN(auto brokers, read_body(std::move(reply), {.action = "list the brokers"}, brokers_in));
  if (brokers.empty()) return fail("the name server knows no broker. Start one, or check its namesrvAddr");
  const std::scoped_lock lock(mutex_);
  for (const BrokerSet& broker : brokers) names_[partition_of(broker.name, 0)] = broker.name;
  return brokers;
}

Result<std::vector<Shard>> Directory::shards(const std::string& topic, Age age) {
  const auto asked_at = std::chrono::steady_clock::now();
  if (age == Age::recent) {
    const std::scoped_lock lock(mutex_);
    const auto known = routes_.find(topic);
    if (known != routes_.end() && asked_at - known->second.read_at < kRouteLife) return known->second.shards;
  }
  auto shards = client_.route(topic);
  const std::scoped_lock lock(mutex_);
  routes_.erase(topic);
  if (!shards) return shards;
  for (const Shard& shard : *shards) names_[partition_of(shard.broker, 0)] = shard.broker;
  routes_[topic] = {.shards = *shards, .read_at = asked_at};
  return shards;
}

Result<std::vector<Queue>> Directory::queues(const std::string& topic, Age age) {
  LAZARET_ASSIGN(const auto all, shards(topic, age));
  std::vector<Queue> queues;
  for (const Shard& shard : all) {
    for (std::int32_t id = 0; id < shard.read_queues; ++id)
      queues.push_back({.shard = shard, .topic = topic, .id = id});
  }
  if (queues.empty()) return fail(fmt::format("topic {} has no queue that can be read", topic), Error::Kind::not_found);
  return queues;
}

Result<Queue> Directory::find(const broker::TopicPartition& where) {
  const std::int32_t id = queue_of(where.partition);
  for (const Age age : {Age::recent, Age::fresh}) {
    LAZARET_ASSIGN(auto all, shards(where.topic, age));
    for (Shard& shard : all) {
      if (id >= 0 && id < shard.read_queues && is_on(where.partition, shard.broker))
        return Queue{.shard = std::move(shard), .topic = where.topic, .id = id};
    }
  }
  return fail(fmt::format("topic {} has no queue {}, or its broker is down", where.topic,
                          broker::spelled(where.partition, queue_name(where.partition))),
              Error::Kind::not_found);
}

Result<std::vector<Queue>> Directory::find(std::span<const broker::TopicPartition> partitions) {
  std::vector<Queue> queues;
  for (const auto& where : partitions) {
    LAZARET_ASSIGN(queues.emplace_back(), find(where));
  }
  return queues;
}

std::string Directory::queue_name(std::int64_t partition) const {
  const std::int64_t id = partition % kQueuesABroker;
  const std::scoped_lock lock(mutex_);
  const auto known = names_.find(partition - id);
  return partition < 0 || known == names_.end() ? "" : fmt::format("{}:{}", known->second, id);
}

Result<BrokerConfig> Directory::config(const Shard& shard) {
  LAZARET_ASSIGN(const Frame reply, expect_ok(client_.call(shard.address, {.request = Request::broker_config}),
                                              {.action = "read the settings of " + shard.broker,
                                               .right = "Get on Cluster:" + shard.cluster}));
  BrokerConfig config;
  for (const auto line : format::split(reply.body, '\n')) {
    if (const auto equals = line.find('='); equals != std::string_view::npos)
      config.emplace(line.substr(0, equals), line.substr(equals + 1));
  }
  return config;
}

std::optional<std::int32_t> parse_queue_name(std::string_view name) {
  const auto colon = name.rfind(':');
  if (colon == 0 || colon == std::string_view::npos) return std::nullopt;
  const auto id = format::number_from<std::int32_t>(name.substr(colon + 1)).value_or(-1);
  return id >= 0 && id < kQueuesABroker ? std::optional(partition_of(name.substr(0, colon), id)) : std::nullopt;
}

}  // namespace lazaret::rocketmq
