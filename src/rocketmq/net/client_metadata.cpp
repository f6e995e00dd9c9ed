// The client's calls about topics and groups, whose answers are JSON.

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/try.hpp"
#include "rocketmq/net/client.hpp"
#include "rocketmq/net/json_body.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

using nlohmann::json;

constexpr unsigned kMayWrite = 2;
constexpr unsigned kMayRead = 4;

std::vector<Shard> shards_of(const json& route) {
  std::vector<Shard> shards;
  for (const json& queues : route.at("queueDatas")) {
    const unsigned permissions = queues.at("perm");
    Shard shard{.broker = queues.at("brokerName"),
                .read_queues = queues.at("readQueueNums"),
                .write_queues = queues.at("writeQueueNums"),
                .readable = (permissions & kMayRead) != 0,
                .writable = (permissions & kMayWrite) != 0};
    for (const json& broker : route.at("brokerDatas")) {
      if (broker.at("brokerName") != shard.broker) continue;
      shard.address = broker.at("brokerAddrs").value("0", "");
      shard.cluster = broker.value("cluster", "");
    }
    shards.push_back(std::move(shard));
  }
  std::ranges::sort(shards, {}, &Shard::broker);
  return shards;
}

Result<> check_numbers(const std::string& topic, std::span<const Shard> shards) {
  std::map<std::int32_t, std::string> numbered;
  for (const Shard& shard : shards) {
    if (std::max(shard.read_queues, shard.write_queues) > kQueuesABroker) {
      return fail(fmt::format("topic {} has over {} queues on {}, which is Lazaret's limit", topic, kQueuesABroker,
                              shard.broker));
    }
    if (const auto [other, is_new] = numbered.emplace(partition_of(shard.broker, 0), shard.broker); !is_new) {
      return fail(fmt::format("the brokers {} and {} would get the same partition numbers; rename one", other->second,
                              shard.broker));
    }
  }
  return {};
}

Result<> created(Result<Frame> reply, const Doing& doing, std::string_view command) {
  const auto frame = expect_ok(std::move(reply), doing);
  if (frame) return {};
  if (frame.error().kind != Error::Kind::denied) return std::unexpected(frame.error());
  return fail(fmt::format("{}. Or have an administrator run: mqadmin {}", frame.error().message, command),
              Error::Kind::denied);
}

Call topic_config_call(const std::string& topic) {
  return {.request = Request::topic_config, .fields = {{"topic", topic}, {"lo", "false"}}};
}

}  // namespace

Result<std::vector<Shard>> Client::route(const std::string& topic) {
  LAZARET_TRY(check_name("topic", topic));
  LAZARET_ASSIGN(auto reply, call_name_server({.request = Request::route,
                                               .fields = {{"topic", topic}, {"acceptStandardJsonOnly", "true"}}}));
  if (reply.code == Reply::no_topic) {
    return fail(
        fmt::format("topic {} does not exist, or all of its brokers are down. `mqadmin topicList` names those that do",
                    topic),
        Error::Kind::not_found);
  }
  LAZARET_ASSIGN(auto shards, read_body(std::move(reply), {.action = "find topic " + topic}, shards_of));
  LAZARET_TRY(check_numbers(topic, shards));
  return shards;
}

Result<> Client::ensure_topic(const std::string& address, const std::string& topic, std::int32_t queues) {
  // Creating overwrites. The route needs no right, but a new topic takes a while to show in it.
  const auto shards = route(topic);
  if (shards && std::ranges::find(*shards, address, &Shard::address) != shards->end()) return {};
  if (!shards && shards.error().kind != Error::Kind::not_found) return std::unexpected(shards.error());
  const auto count = std::to_string(queues);
  const Doing doing{.action = "create topic " + topic, .right = "Get and Create on Topic:" + topic};
  auto reply = call(address, topic_config_call(topic));
  if (reply && reply->code != Reply::ok && reply->code != Reply::denied) {
    reply = call(address, {.request = Request::create_topic,
                           .fields = {{"topic", topic},
                                      {"defaultTopic", "TBW102"},
                                      {"readQueueNums", count},
                                      {"writeQueueNums", count},
                                      {"perm", std::to_string(kMayRead | kMayWrite)},
                                      {"topicFilterType", "SINGLE_TAG"},
                                      {"topicSysFlag", "0"},
                                      {"order", "false"}}});
  }
  return created(std::move(reply), doing,
                 fmt::format("updateTopic -n {0} -b {1} -t '{2}' -r {3} -w {3}", access_.name_servers.front(), address,
                             topic, count));
}

Result<bool> Client::ensure_group(const std::string& address, const std::string& group, bool orderly) {
  LAZARET_TRY(check_name("group", group));
  auto reply = call(address, {.request = Request::group_config, .fields = {{"group", group}}});
  if (!reply || reply->code != Reply::no_group) {
    return read_body(std::move(reply), {.action = "look at group " + group, .right = "Get on Group:" + group},
                     [](const json& config) { return config.value("consumeMessageOrderly", false); });
  }
  const json config{{"groupName", group}, {"consumeMessageOrderly", orderly}};
  LAZARET_TRY(created(
      call(address, {.request = Request::create_group, .body = config.dump()}),
      {.action = "create group " + group, .right = "Create on Group:" + group},
      fmt::format("updateSubGroup -n {} -b {} -g '{}' -o {}", access_.name_servers.front(), address, group, orderly)));
  return orderly;
}

Call heartbeat_call(const std::string& group, std::span<const std::string> topics, const std::string& tags) {
  utsname machine{};
  uname(&machine);
  json member{{"groupName", group},
              {"consumeType", "CONSUME_POP"},
              {"messageModel", "CLUSTERING"},
              {"consumeFromWhere", "CONSUME_FROM_FIRST_OFFSET"}};
  for (const std::string& topic : topics) {
    member["subscriptionDataSet"].push_back(
        {{"topic", topic}, {"subString", tags}, {"expressionType", "TAG"}, {"subVersion", 0}});
  }
  const json heartbeat{{"clientID", fmt::format("lazaret@{}#{}", std::data(machine.nodename), getpid())},
                       {"consumerDataSet", json::array({member})}};
  return {.request = Request::heartbeat, .body = heartbeat.dump(-1, ' ', false, json::error_handler_t::replace)};
}

Result<bool> Client::is_fifo(const std::string& address, const std::string& topic) {
  auto reply = call(address, topic_config_call(topic));
  if (reply && reply->code == Reply::unsupported) {
    return fail(
        fmt::format("{} is not a RocketMQ 5 broker. A consumer needs one, reached directly and not through a proxy",
                    address),
        Error::Kind::usage);
  }
  return read_body(
      std::move(reply), {.action = "look at topic " + topic, .right = "Get on Topic:" + topic}, [](const json& config) {
        return config.value("order", false) || config.value("/attributes/message.type"_json_pointer, "") == "FIFO";
      });
}

}  // namespace lazaret::rocketmq
