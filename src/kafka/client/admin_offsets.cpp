// Offsets of partitions, and consumer groups with their commits.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>

#include "core/try.hpp"
#include "kafka/client/admin.hpp"
#include "kafka/client/messages.hpp"

namespace lazaret::kafka {
namespace {

using broker::TopicPartition;

constexpr int kLeaderAttempts = 30;
constexpr auto kLeaderBackoff = std::chrono::milliseconds(100);

PartitionList to_partition_list(std::span<const TopicPartition> partitions, std::int64_t offset) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(partitions.size())));
  for (const auto& [topic, partition] : std::set(partitions.begin(), partitions.end())) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  }
  return list;
}

TopicPartition name_of(const rd_kafka_topic_partition_t& entry) {
  return {.topic = entry.topic, .partition = entry.partition};
}

/// The partitions of a reply about one group's commits, or the first error in it.
Result<std::span<rd_kafka_topic_partition_t>> checked_partitions(const rd_kafka_group_result_t* result,
                                                                 Attempt attempt) {
  LAZARET_TRY(check_item(rd_kafka_group_result_error(result), attempt));
  const auto entries = elements(rd_kafka_group_result_partitions(result));
  for (const auto& entry : entries) {
    if (entry.err == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    attempt.topic = entry.topic;
    const bool live =
        entry.err == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID || entry.err == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS;
    return std::unexpected(to_error(entry.err, attempt, live ? "the group has members; stop them first" : ""));
  }
  return entries;
}

broker::GroupInfo to_group(const rd_kafka_ConsumerGroupDescription_t* description) {
  broker::GroupInfo group{
      .name = rd_kafka_ConsumerGroupDescription_group_id(description),
      .state = rd_kafka_consumer_group_state_name(rd_kafka_ConsumerGroupDescription_state(description))};
  for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(description); ++i) {
    const auto* member = rd_kafka_ConsumerGroupDescription_member(description, i);
    group.members.push_back(
        {.client_id = rd_kafka_MemberDescription_client_id(member), .host = rd_kafka_MemberDescription_host(member)});
    const auto* assigned = rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(member));
    for (const auto& entry : elements(assigned)) group.members.back().assignment.push_back(name_of(entry));
  }
  return group;
}

bool is_leader_moving(const rd_kafka_ListOffsetsResultInfo_t* info) {
  const auto code = rd_kafka_ListOffsetsResultInfo_topic_partition(info)->err;
  return code == RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION || code == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE ||
         code == RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE;
}

}  // namespace

broker::Commit commit_of(const rd_kafka_topic_partition_t& entry) {
  const auto* metadata = static_cast<const char*>(entry.metadata);
  return {.offset = entry.offset, .metadata = metadata != nullptr ? std::string(metadata, entry.metadata_size) : ""};
}

Result<std::map<TopicPartition, std::int64_t>> Admin::list_offsets(std::span<const TopicPartition> partitions,
                                                                   std::int64_t which,
                                                                   rd_kafka_IsolationLevel_t isolation) {
  const std::string& topic = partitions.front().topic;
  const std::string action = "read the offsets of topic " + topic;
  const auto list = to_partition_list(partitions, which);
  const auto send = [&](auto* client, auto* options, auto* queue) {
    const ErrorHandle set(rd_kafka_AdminOptions_set_isolation_level(options, isolation));
    rd_kafka_ListOffsets(client, list.get(), options, queue);
  };
  for (int attempt = 1;; ++attempt) {
    LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_LISTOFFSETS, {.action = action, .topic = topic}, send));
    const auto infos = items_of(rd_kafka_ListOffsets_result_infos, reply.get());
    if (attempt < kLeaderAttempts && std::ranges::any_of(infos, is_leader_moving)) {
      std::this_thread::sleep_for(kLeaderBackoff);
      continue;
    }
    std::map<TopicPartition, std::int64_t> found;
    for (const auto* info : infos) {
      const auto& entry = *rd_kafka_ListOffsetsResultInfo_topic_partition(info);
      if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        const auto failed = fmt::format("read the offsets of topic {} partition {}", entry.topic, entry.partition);
        return std::unexpected(to_error(entry.err, {.action = failed, .topic = entry.topic}));
      }
      found[name_of(entry)] = entry.offset;
    }
    return found;
  }
}

Result<std::vector<broker::OffsetRange>> Admin::offsets(std::span<const TopicPartition> partitions) {
  std::vector<broker::OffsetRange> ranges;
  if (partitions.empty()) return ranges;
  auto begins = list_offsets(partitions, RD_KAFKA_OFFSET_SPEC_EARLIEST);
  if (!begins) {
    // For a missing or a hidden topic the client says only that it found no leader.
    for (const auto& partition : partitions) {
      if (partition.partition == partitions.front().partition) LAZARET_TRY(topic(partition.topic));
    }
    return std::unexpected(begins.error());
  }
  LAZARET_ASSIGN(auto ends, list_offsets(partitions, RD_KAFKA_OFFSET_SPEC_LATEST));
  ranges.reserve(partitions.size());
  for (const auto& partition : partitions) ranges.push_back({.begin = (*begins)[partition], .end = ends[partition]});
  return ranges;
}

Result<std::vector<std::string>> Admin::groups() {
  const Attempt attempt{.action = "list the consumer groups"};
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPS, attempt, rd_kafka_ListConsumerGroups));
  for (const auto* error : items_of(rd_kafka_ListConsumerGroups_result_errors, reply.get())) {
    LAZARET_TRY(check_item(error, attempt));
  }
  std::set<std::string> names;
  for (const auto* listing : items_of(rd_kafka_ListConsumerGroups_result_valid, reply.get())) {
    names.insert(rd_kafka_ConsumerGroupListing_group_id(listing));
  }
  return std::vector(names.begin(), names.end());
}

Result<std::vector<broker::GroupInfo>> Admin::describe_groups(std::span<const std::string> names) {
  std::vector<broker::GroupInfo> found;
  if (names.empty()) return found;
  std::vector<const char*> pointers;
  for (const auto& name : names) pointers.push_back(name.c_str());
  const auto send = [&](auto* client, auto* options, auto* queue) {
    rd_kafka_DescribeConsumerGroups(client, pointers.data(), pointers.size(), options, queue);
  };
  const Attempt all{.action = "describe the consumer groups", .group = names.front()};
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS, all, send));
  for (const auto* description : items_of(rd_kafka_DescribeConsumerGroups_result_groups, reply.get())) {
    found.push_back(to_group(description));
    const std::string action = "describe group " + found.back().name;
    auto checked = check_item(rd_kafka_ConsumerGroupDescription_error(description),
                              {.action = action, .group = found.back().name});
    if (!checked && checked.error().kind != Error::Kind::not_found) return std::unexpected(checked.error());
  }
  return found;
}

Result<std::vector<std::optional<broker::Commit>>> Admin::committed(const std::string& group,
                                                                    std::span<const TopicPartition> partitions) {
  std::vector<std::optional<broker::Commit>> commits;
  if (partitions.empty()) return commits;
  const std::string action = "read the commits of group " + group;
  const Attempt attempt{.action = action, .topic = partitions.front().topic, .group = group};
  const auto list = to_partition_list(partitions, RD_KAFKA_OFFSET_INVALID);
  const Handle<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy> request(
      rd_kafka_ListConsumerGroupOffsets_new(group.c_str(), list.get()));
  const auto send = [&](auto* client, auto* options, auto* queue) {
    auto* one = request.get();
    rd_kafka_ListConsumerGroupOffsets(client, &one, 1, options, queue);
  };
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS, attempt, send));
  const auto* result = items_of(rd_kafka_ListConsumerGroupOffsets_result_groups, reply.get()).front();
  LAZARET_ASSIGN(const auto entries, checked_partitions(result, attempt));

  std::map<TopicPartition, std::optional<broker::Commit>> found;
  for (const auto& entry : entries) {
    if (entry.offset < 0) continue;
    found[name_of(entry)] = commit_of(entry);
  }
  commits.reserve(partitions.size());
  for (const auto& partition : partitions) commits.push_back(found[partition]);
  return commits;
}

Result<> Admin::move_offsets(const std::string& group, const std::map<TopicPartition, broker::Commit>& commits) {
  if (commits.empty()) return {};
  const std::string action = "commit for group " + group;
  const Attempt attempt{.action = action,
                        .topic = commits.begin()->first.topic,
                        .topic_right = "Read",
                        .group = group,
                        .group_right = "Read"};
  const PartitionList list = to_commit_list(commits);
  const Handle<rd_kafka_AlterConsumerGroupOffsets_t, rd_kafka_AlterConsumerGroupOffsets_destroy> request(
      rd_kafka_AlterConsumerGroupOffsets_new(group.c_str(), list.get()));
  const auto send = [&](auto* client, auto* options, auto* queue) {
    auto* one = request.get();
    rd_kafka_AlterConsumerGroupOffsets(client, &one, 1, options, queue);
  };
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_ALTERCONSUMERGROUPOFFSETS, attempt, send));
  LAZARET_TRY(
      checked_partitions(items_of(rd_kafka_AlterConsumerGroupOffsets_result_groups, reply.get()).front(), attempt));
  return {};
}

}  // namespace lazaret::kafka
