// Questions about many groups and topics at once, and about the caller's rights.

#include <algorithm>
#include <set>

#include "core/try.hpp"
#include "format/fields.hpp"
#include "kafka/client/admin.hpp"

namespace lazaret::kafka {
namespace {

/// Few enough that the last is answered long before it times out.
constexpr std::size_t kGroupsInFlight = 500;

void request_all_commits(const std::string& group, rd_kafka_t* client, rd_kafka_AdminOptions_t* options,
                         rd_kafka_queue_t* queue) {
  const Handle<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy> request(
      rd_kafka_ListConsumerGroupOffsets_new(group.c_str(), nullptr));
  auto* one = request.get();
  rd_kafka_ListConsumerGroupOffsets(client, &one, 1, options, queue);
}

Result<broker::Commits> commits_in(const rd_kafka_event_t* reply, const Attempt& attempt) {
  const auto* result = items_of(rd_kafka_ListConsumerGroupOffsets_result_groups, reply).front();
  LAZARET_TRY(check_item(rd_kafka_group_result_error(result), attempt));
  broker::Commits commits;
  for (const auto& entry : elements(rd_kafka_group_result_partitions(result))) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR || entry.offset < 0) continue;
    commits[{.topic = entry.topic, .partition = entry.partition}] = commit_of(entry);
  }
  return commits;
}

/// A reply for each group, in order. librdkafka takes one group a request, so they overlap instead.
std::vector<EventHandle> commits_of_each(rd_kafka_t* client, std::span<const std::string> groups) {
  std::vector<EventHandle> replies(groups.size());
  const QueueHandle queue(rd_kafka_queue_new(client));
  const Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client, RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kAdminTimeoutMs, nullptr, 0);
  for (std::size_t sent = 0, received = 0; received < groups.size(); ++received) {
    for (; sent < std::min(groups.size(), received + kGroupsInFlight); ++sent) {
      rd_kafka_AdminOptions_set_opaque(options.get(), &replies[sent]);
      request_all_commits(groups[sent], client, options.get(), queue.get());
    }
    rd_kafka_event_t* reply = rd_kafka_queue_poll(queue.get(), -1);
    static_cast<EventHandle*>(rd_kafka_event_opaque(reply))->reset(reply);
  }
  return replies;
}

broker::Rights rights_among(std::span<const rd_kafka_AclOperation_t> allowed) {
  if (allowed.empty()) return {};
  const auto has = [&](auto operation) { return std::ranges::find(allowed, operation) != allowed.end(); };
  return {.read = has(RD_KAFKA_ACL_OPERATION_READ), .write = has(RD_KAFKA_ACL_OPERATION_WRITE)};
}

}  // namespace

Result<std::vector<Result<broker::Commits>>> Admin::all_commits(std::span<const std::string> groups) {
  LAZARET_ASSIGN(const auto asked, client());
  const auto replies = commits_of_each(asked->get(), groups);
  std::vector<Result<broker::Commits>> found;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::string action = "read the commits of group " + groups[i];
    const Attempt attempt{.action = action, .group = groups[i]};
    const auto code = rd_kafka_event_error(replies[i].get());
    found.push_back(code == RD_KAFKA_RESP_ERR_NO_ERROR ? commits_in(replies[i].get(), attempt)
                                                       : std::unexpected(to_error(code, attempt)));
    if (found.back() || found.back().error().kind != Error::Kind::failed) continue;
    // Its coordinator may have moved, which `ask` follows.
    LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS, attempt,
                                         [&](auto*... rest) { request_all_commits(groups[i], rest...); }));
    found.back() = commits_in(reply.get(), attempt);
  }
  return found;
}

Result<broker::Extents> Admin::extents(std::span<const std::string> topics) {
  broker::Extents found;
  if (topics.empty()) return found;
  const std::set distinct(topics.begin(), topics.end());
  LAZARET_ASSIGN(const auto reply, describe_topics(std::vector(distinct.begin(), distinct.end()), false));
  // One partition without a leader would fail the request for all.
  std::vector<broker::TopicPartition> led;
  for (const auto* topic : items_of(rd_kafka_DescribeTopics_result_topics, reply.get())) {
    for (const auto* info : items_of(rd_kafka_TopicDescription_partitions, topic)) {
      const broker::TopicPartition partition{.topic = rd_kafka_TopicDescription_name(topic),
                                             .partition = rd_kafka_TopicPartitionInfo_partition(info)};
      found[partition];
      const rd_kafka_Node_t* leader = rd_kafka_TopicPartitionInfo_leader(info);
      if (leader != nullptr && rd_kafka_Node_id(leader) >= 0) led.push_back(partition);
    }
  }
  if (led.empty()) return found;
  // In this order, since each only grows.
  LAZARET_ASSIGN(auto begins, list_offsets(led, RD_KAFKA_OFFSET_SPEC_EARLIEST));
  LAZARET_ASSIGN(auto stables, list_offsets(led, RD_KAFKA_OFFSET_SPEC_LATEST));
  LAZARET_ASSIGN(auto ends, list_offsets(led, RD_KAFKA_OFFSET_SPEC_LATEST, RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED));
  for (const auto& each : led) found[each] = {.begin = begins[each], .stable = stables[each], .end = ends[each]};
  return found;
}

Result<std::vector<std::optional<std::int64_t>>> Admin::offsets_at(std::span<const broker::TopicPartition> partitions,
                                                                   Time time) {
  std::vector<std::optional<std::int64_t>> offsets;
  if (partitions.empty()) return offsets;
  // Negative times have meanings of their own.
  LAZARET_ASSIGN(auto found, list_offsets(partitions, std::max<std::int64_t>(format::epoch_ms(time), 0)));
  offsets.reserve(partitions.size());
  for (const auto& each : partitions) offsets.push_back(found[each] >= 0 ? std::optional(found[each]) : std::nullopt);
  return offsets;
}

Result<broker::Rights> Admin::topic_rights(const std::string& topic) {
  LAZARET_ASSIGN(const auto reply, describe_topics({&topic, 1}, true));
  const auto* description = items_of(rd_kafka_DescribeTopics_result_topics, reply.get()).front();
  const std::string action = "find topic " + topic;
  LAZARET_TRY(check_item(rd_kafka_TopicDescription_error(description), {.action = action, .topic = topic}));
  return rights_among(items_of(rd_kafka_TopicDescription_authorized_operations, description));
}

Result<broker::Rights> Admin::group_rights(const std::string& group) {
  const std::string action = "describe group " + group;
  const Attempt attempt{.action = action, .group = group};
  const auto send = [&](auto* client, auto* options, auto* queue) {
    const ErrorHandle set(rd_kafka_AdminOptions_set_include_authorized_operations(options, 1));
    const char* name = group.c_str();
    rd_kafka_DescribeConsumerGroups(client, &name, 1, options, queue);
  };
  LAZARET_ASSIGN(const auto reply, ask(RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS, attempt, send));
  const auto* description = items_of(rd_kafka_DescribeConsumerGroups_result_groups, reply.get()).front();
  LAZARET_TRY(check_item(rd_kafka_ConsumerGroupDescription_error(description), attempt));
  return rights_among(items_of(rd_kafka_ConsumerGroupDescription_authorized_operations, description));
}

}  // namespace lazaret::kafka
