// Describing, creating and growing topics.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "core/try.hpp"
#include "kafka/client/admin.hpp"

namespace lazaret::kafka {
namespace {

using broker::TopicSettings;

constexpr auto kLeaderWait = std::chrono::seconds(15);
constexpr auto kLeaderPoll = std::chrono::milliseconds(20);

constexpr auto kNumericSettings = std::to_array<std::pair<const char*, std::optional<std::int64_t> TopicSettings::*>>({
    {"retention.ms", &TopicSettings::retention_ms},
    {"retention.bytes", &TopicSettings::retention_bytes},
    {"delete.retention.ms", &TopicSettings::tombstone_retention_ms},
    {"segment.ms", &TopicSettings::segment_ms},
    {"max.message.bytes", &TopicSettings::max_record_bytes},
});

Properties to_topic_config(const TopicSettings& settings) {
  Properties config;
  if (settings.compacts.value_or(false)) {
    config["cleanup.policy"] = settings.deletes.value_or(false) ? "compact,delete" : "compact";
  } else if (settings.compacts || settings.deletes) {
    config["cleanup.policy"] = "delete";
  }
  for (const auto& [name, member] : kNumericSettings) {
    if (const auto& value = settings.*member) config[name] = std::to_string(*value);
  }
  return config;
}

void read_setting(std::string_view name, const char* value, TopicSettings& settings) {
  if (value == nullptr) return;
  if (name == "cleanup.policy") {
    settings.compacts = std::string_view(value).contains("compact");
    settings.deletes = std::string_view(value).contains("delete");
  }
  for (const auto& [known, member] : kNumericSettings) {
    if (name == known) settings.*member = std::strtoll(value, nullptr, 10);
  }
}

/// As Kafka's own tools print it. librdkafka uses the other base64 alphabet.
std::string topic_id_of(const rd_kafka_TopicDescription_t* description) {
  std::string id = rd_kafka_Uuid_base64str(rd_kafka_TopicDescription_topic_id(description));
  std::ranges::replace(id, '+', '-');
  std::ranges::replace(id, '/', '_');
  return id;
}

std::string create_command(const broker::TopicSpec& spec) {
  std::string command = fmt::format("--create --topic {} --partitions {}", spec.name, spec.partitions);
  if (spec.replicas > 0) command += fmt::format(" --replication-factor {}", spec.replicas);
  for (const auto& [name, value] : to_topic_config(spec.settings))
    command += fmt::format(" --config {}={}", name, value);
  return command;
}

/// The outcome for the one topic of a request. `harmless` means that somebody else has just done the same.
Result<> check_change(const rd_kafka_topic_result_t* result, rd_kafka_resp_err_t harmless, const Attempt& attempt,
                      std::string_view command) {
  const rd_kafka_resp_err_t code = rd_kafka_topic_result_error(result);
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR || code == harmless) return {};
  const char* detail = rd_kafka_topic_result_error_string(result);
  Error error = to_error(code, attempt, detail != nullptr ? detail : "");
  if (error.kind == Error::Kind::denied) {
    error.message += fmt::format(", or does it with `kafka-topics.sh --bootstrap-server BROKER {}`", command);
  }
  return std::unexpected(std::move(error));
}

}  // namespace

Result<Admin::Reply> Admin::describe_topics(std::span<const std::string> names, bool with_rights) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const auto& name : names) pointers.push_back(name.c_str());
  const Handle<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> topics(
      rd_kafka_TopicCollection_of_topic_names(pointers.data(), pointers.size()));
  const auto send = [&](auto* client, auto* options, auto* queue) {
    const ErrorHandle set(rd_kafka_AdminOptions_set_include_authorized_operations(options, with_rights ? 1 : 0));
    rd_kafka_DescribeTopics(client, topics.get(), options, queue);
  };
  const std::string action = "find topic " + names.front();
  return ask(RD_KAFKA_ADMIN_OP_DESCRIBETOPICS, {.action = action, .topic = names.front()}, send);
}

Result<broker::TopicInfo> Admin::topic(const std::string& name) {
  const std::string action = "find topic " + name;
  const Attempt attempt{.action = action, .topic = name};
  LAZARET_ASSIGN(const auto reply, describe_topics({&name, 1}, false));
  const auto* description = items_of(rd_kafka_DescribeTopics_result_topics, reply.get()).front();
  LAZARET_TRY(check_item(rd_kafka_TopicDescription_error(description), attempt));

  const auto partitions = items_of(rd_kafka_TopicDescription_partitions, description);
  const auto replicas = partitions.empty() ? 0 : items_of(rd_kafka_TopicPartitionInfo_replicas, partitions[0]).size();
  return broker::TopicInfo{.name = name,
                           .id = topic_id_of(description),
                           .partitions = static_cast<std::int32_t>(partitions.size()),
                           .replicas = static_cast<std::int32_t>(replicas)};
}

Result<TopicSettings> Admin::settings(const std::string& topic) {
  const std::string action = "read the settings of topic " + topic;
  const Attempt attempt{.action = action, .topic = topic, .topic_right = "DescribeConfigs"};
  const Handle<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  if (!resource) return std::unexpected(to_error(RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION, attempt));
  const auto send = [&](auto* client, auto* options, auto* queue) {
    auto* one = resource.get();
    rd_kafka_DescribeConfigs(client, &one, 1, options, queue);
  };
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS, attempt, send));
  const auto* described = items_of(rd_kafka_DescribeConfigs_result_resources, reply.get()).front();
  if (const auto code = rd_kafka_ConfigResource_error(described); code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return std::unexpected(to_error(code, attempt));
  }
  TopicSettings found;
  for (const auto* entry : items_of(rd_kafka_ConfigResource_configs, described)) {
    read_setting(rd_kafka_ConfigEntry_name(entry), rd_kafka_ConfigEntry_value(entry), found);
  }
  return found;
}

Result<broker::TopicInfo> Admin::ensure_topic(const broker::TopicSpec& spec) {
  // A topic that the caller may not describe is tried too, so that the error holds the command that creates it.
  auto existing = topic(spec.name);
  if (existing || (existing.error().kind != Error::Kind::not_found && existing.error().kind != Error::Kind::denied)) {
    return existing;
  }
  const std::string action = "create topic " + spec.name;
  const Attempt attempt{.action = action, .topic = spec.name, .topic_right = "Create"};
  std::array<char, 256> why{};
  const Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
      rd_kafka_NewTopic_new(spec.name.c_str(), spec.partitions, spec.replicas, why.data(), why.size()));
  if (!wanted) return std::unexpected(to_error(RD_KAFKA_RESP_ERR__INVALID_ARG, attempt, why.data()));
  for (const auto& [name, value] : to_topic_config(spec.settings)) {
    rd_kafka_NewTopic_set_config(wanted.get(), name.c_str(), value.c_str());
  }
  const auto send = [&](auto* client, auto* options, auto* queue) {
    auto* one = wanted.get();
    rd_kafka_CreateTopics(client, &one, 1, options, queue);
  };
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_CREATETOPICS, attempt, send));
  auto created = check_change(items_of(rd_kafka_CreateTopics_result_topics, reply.get()).front(),
                              RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS, attempt, create_command(spec));
  if (!created && existing.error().kind == Error::Kind::denied) {
    created.error().message.insert(0, existing.error().message + "\nand if it does not exist: ");
  }
  LAZARET_TRY(created);
  return await_leaders(spec.name, 1);
}

Result<> Admin::ensure_partitions(const std::string& topic, std::int32_t partitions) {
  LAZARET_ASSIGN(const auto existing, this->topic(topic));
  if (existing.partitions >= partitions) return {};
  const std::string action = fmt::format("give topic {} {} partitions", topic, partitions);
  const Attempt attempt{.action = action, .topic = topic, .topic_right = "Alter"};
  std::array<char, 256> why{};
  const Handle<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> wanted(
      rd_kafka_NewPartitions_new(topic.c_str(), partitions, why.data(), why.size()));
  if (!wanted) return std::unexpected(to_error(RD_KAFKA_RESP_ERR__INVALID_ARG, attempt, why.data()));
  const auto send = [&](auto* client, auto* options, auto* queue) {
    auto* one = wanted.get();
    rd_kafka_CreatePartitions(client, &one, 1, options, queue);
  };
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_CREATEPARTITIONS, attempt, send));
  LAZARET_TRY(check_change(items_of(rd_kafka_CreatePartitions_result_topics, reply.get()).front(),
                           RD_KAFKA_RESP_ERR_INVALID_PARTITIONS, attempt,
                           fmt::format("--alter --topic {} --partitions {}", topic, partitions)));
  LAZARET_TRY(await_leaders(topic, partitions));
  return {};
}

/// The controller answers before the brokers have heard of new partitions. A leader that gives offsets is ready.
Result<broker::TopicInfo> Admin::await_leaders(const std::string& name, std::int32_t partitions) {
  const auto ready = [&]() -> Result<broker::TopicInfo> {
    LAZARET_ASSIGN(auto info, topic(name));
    if (info.partitions < partitions) return fail(fmt::format("the new partitions of topic {} did not appear", name));
    LAZARET_TRY(list_offsets(broker::partitions_of(info), RD_KAFKA_OFFSET_SPEC_LATEST));
    return info;
  };
  const auto deadline = std::chrono::steady_clock::now() + kLeaderWait;
  while (true) {
    auto info = ready();
    if (info || info.error().kind == Error::Kind::denied || std::chrono::steady_clock::now() > deadline) return info;
    std::this_thread::sleep_for(kLeaderPoll);
  }
}

}  // namespace lazaret::kafka
