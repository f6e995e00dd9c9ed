// What `doctor` has to know of RocketMQ's own settings.

#include <fmt/format.h>

#include "rocketmq/cluster/queues.hpp"
#include "rocketmq/net/json_body.hpp"

namespace lazaret::rocketmq {
namespace {

void inspect_broker(const Shard& shard, BrokerConfig config, std::int32_t replicas,
                    std::vector<broker::Weakness>& found) {
  const auto change = [&](std::string_view key, std::string_view value) {
    return fmt::format("mqadmin updateBrokerConfig -n NAMESRV -b {} -k {} -v {}", shard.address, key, value);
  };
  const bool copies_first =
      replicas > 1 && (config["brokerRole"] == "SYNC_MASTER" || config["enableDLegerCommitLog"] == "true");
  if (config["flushDiskType"] == "ASYNC_FLUSH" && !copies_first) {
    found.push_back({.check = "durability",
                     .subject = shard.broker,
                     .finding = "it acknowledges a message before a disk or a replica has it, so a power cut can lose "
                                "dead letters and redriven records",
                     .fix = "Set flushDiskType=SYNC_FLUSH in its broker.conf, or give it a replica and set "
                            "brokerRole=SYNC_MASTER; then restart it"});
  }
  if (const auto setting = config["useServerSideResetOffset"]; setting != "true") {
    found.push_back(
        {.check = "stop",
         .subject = shard.broker,
         .finding =
             "it cannot move one queue's offset under running consumers, so `isolate` needs the whole group stopped",
         .fix = setting.empty() ? "Upgrade it to RocketMQ 5" : change("useServerSideResetOffset", "true")});
  }
}

void inspect_group(const Shard& shard, const std::string& group, const nlohmann::json& table, bool creates_groups,
                   std::vector<broker::Weakness>& found) {
  const auto update = fmt::format("mqadmin updateSubGroup -n NAMESRV -b {} -g '{}'", shard.address, group);
  const auto problem = [&](std::string check, std::string_view finding, std::string_view options) {
    found.push_back({.check = std::move(check),
                     .severe = true,
                     .subject = group,
                     .finding = fmt::format("on {}, {}", shard.broker, finding),
                     .fix = fmt::format("{}{}", update, options)});
  };
  const auto config = table.find(group);
  if (config == table.end()) {
    if (!creates_groups) problem("group", "it does not exist, so it gets none of that broker's messages", "");
  } else if (!config->value("consumeEnable", true)) {
    problem("group", "it is not allowed to consume", " -s true");
  } else if (config->value("retryQueueNums", 1) <= 0) {
    problem("recover", "it has no retry queue, so the broker drops a failed message and reports success", " -q 1");
  }
}

}  // namespace

Result<std::vector<broker::Weakness>> Queues::weaknesses(const std::string& group,
                                                         std::span<const std::string> topics) {
  LAZARET_ASSIGN(const auto brokers, directory_.brokers());
  std::map<std::string, Shard> used;
  for (const auto& topic : topics) {
    LAZARET_ASSIGN(const auto shards, directory_.shards(topic));
    for (const Shard& shard : shards) used.emplace(shard.broker, shard);
  }
  std::vector<broker::Weakness> found;
  for (const BrokerSet& broker : brokers) {
    const auto shard = used.find(broker.name);
    if (shard == used.end()) continue;
    LAZARET_ASSIGN(auto config, directory_.config(shard->second));
    const bool creates_groups = config["autoCreateSubscriptionGroup"] == "true";
    inspect_broker(shard->second, std::move(config), broker.replicas, found);
    if (group.empty()) continue;
    // Asking about the one group would create it.
    LAZARET_TRY(read_body(client_->call(broker.address, {.request = Request::all_groups}),
                          {.action = "list the groups", .right = "Get on the cluster"}, [&](const nlohmann::json& all) {
                            inspect_group(shard->second, group, all.at("subscriptionGroupTable"), creates_groups,
                                          found);
                            return true;
                          }));
  }
  return found;
}

}  // namespace lazaret::rocketmq
