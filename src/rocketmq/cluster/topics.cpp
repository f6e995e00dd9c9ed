#include <fmt/format.h>

#include <thread>

#include "core/try.hpp"
#include "rocketmq/cluster/queues.hpp"

namespace lazaret::rocketmq {

Result<std::int64_t> offset_in(Result<Frame> reply, const Doing& doing) {
  LAZARET_ASSIGN(const Frame frame, expect_ok(std::move(reply), doing));
  if (const auto offset = frame.number("offset")) return *offset;
  return fail(fmt::format("cannot {}: the reply has no offset", doing.action));
}

Result<broker::TopicInfo> Queues::topic(const std::string& name) {
  LAZARET_ASSIGN(const auto queues, directory_.queues(name, Directory::Age::fresh));
  LAZARET_ASSIGN(const auto brokers, directory_.brokers());
  broker::TopicInfo info{
      .name = name, .id = "", .partitions = static_cast<std::int32_t>(queues.size()), .replicas = INT32_MAX};
  for (const Queue& queue : queues) {
    info.queues.push_back(queue.where().partition);
    const auto broker = std::ranges::find(brokers, queue.shard.broker, &BrokerSet::name);
    info.replicas = std::min(info.replicas, broker != brokers.end() ? broker->replicas : 1);
  }
  std::ranges::sort(info.queues);
  return info;
}

Result<broker::TopicSettings> Queues::settings(const std::string& topic) {
  LAZARET_ASSIGN(const auto shards, directory_.shards(topic));
  broker::TopicSettings settings{.compacts = false, .deletes = true};
  for (const Shard& shard : shards) {
    LAZARET_ASSIGN(auto config, directory_.config(shard));
    const auto hours = format::number_from<std::int32_t>(config["fileReservedTime"]);
    if (!hours) continue;
    const std::chrono::milliseconds kept = std::chrono::hours(*hours);
    settings.retention_ms = std::min(kept.count(), settings.retention_ms.value_or(kept.count()));
  }
  return settings;
}

Result<broker::TopicInfo> Queues::ensure_topic(const broker::TopicSpec& spec) {
  if (auto existing = topic(spec.name); existing || existing.error().kind != Error::Kind::not_found) return existing;
  std::set<std::string> addresses;
  if (spec.beside.empty()) {
    LAZARET_ASSIGN(const auto brokers, directory_.brokers());
    for (const BrokerSet& broker : brokers) addresses.insert(broker.address);
  } else {
    LAZARET_ASSIGN(const auto shards, directory_.shards(spec.beside));
    for (const Shard& shard : shards) addresses.insert(shard.address);
  }
  addresses.erase("");
  const std::int32_t each = spec.beside.empty() ? spec.partitions : 1;
  for (const auto& address : addresses) LAZARET_TRY(client_->ensure_topic(address, spec.name, each));

  const auto deadline = std::chrono::steady_clock::now() + client_->access().timeout;
  for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    const auto shards = directory_.shards(spec.name, Directory::Age::fresh);
    if (shards && shards->size() >= addresses.size()) break;
  }
  return topic(spec.name);
}

/// A topic's queues are its owner's to change: the request would overwrite the rest of its settings.
Result<> Queues::ensure_partitions(const std::string& topic, std::int32_t partitions) {
  LAZARET_ASSIGN(const auto queues, directory_.queues(topic, Directory::Age::fresh));
  if (std::ssize(queues) >= partitions) return {};
  return fail(fmt::format("topic {0} has {1} queues and needs {2}. Have an administrator run: mqadmin updateTopic -n "
                          "NAMESRV -c {3} -t '{0}' -r {2} -w {2}",
                          topic, queues.size(), partitions, queues.front().shard.cluster),
              Error::Kind::denied);
}

std::vector<Result<broker::OffsetRange>> Queues::ranges_of(std::span<const Queue> queues) {
  std::vector<Addressed> calls;
  for (const Queue& queue : queues) {
    calls.push_back({.address = queue.shard.address, .call = min_offset_call(queue.topic, queue.id)});
    calls.push_back({.address = queue.shard.address, .call = max_offset_call(queue.topic, queue.id)});
  }
  auto replies = client_->call_all(std::move(calls));
  const auto range_at = [&](std::size_t i) -> Result<broker::OffsetRange> {
    const Doing doing{.action = "read the offsets of " + queues[i].name(), .right = "Get on Topic:" + queues[i].topic};
    LAZARET_ASSIGN(const auto begin, offset_in(std::move(replies[2 * i]), doing));
    LAZARET_ASSIGN(const auto end, offset_in(std::move(replies[(2 * i) + 1]), doing));
    // A queue that was never written may say -1.
    return broker::OffsetRange{.begin = std::max<std::int64_t>(begin, 0),
                               .end = std::max({begin, end, std::int64_t{0}})};
  };
  std::vector<Result<broker::OffsetRange>> ranges;
  ranges.reserve(queues.size());
  for (std::size_t i = 0; i < queues.size(); ++i) ranges.push_back(range_at(i));
  return ranges;
}

Result<std::vector<broker::OffsetRange>> Queues::offsets(std::span<const broker::TopicPartition> partitions) {
  LAZARET_ASSIGN(const auto queues, directory_.find(partitions));
  std::vector<broker::OffsetRange> all;
  for (auto& range : ranges_of(queues)) {
    LAZARET_ASSIGN(all.emplace_back(), range);
  }
  return all;
}

Result<broker::Extents> Queues::extents(std::span<const std::string> topics) {
  std::vector<Queue> queues;
  for (const auto& name : std::set(topics.begin(), topics.end())) {
    const auto found = directory_.queues(name);
    if (found) queues.insert(queues.end(), found->begin(), found->end());
    if (!found && found.error().kind == Error::Kind::failed) return std::unexpected(found.error());
  }
  const auto ranges = ranges_of(queues);
  broker::Extents extents;
  for (std::size_t i = 0; i < queues.size(); ++i) {
    if (!ranges[i] && ranges[i].error().kind == Error::Kind::denied) continue;
    auto& extent = extents[queues[i].where()];
    if (ranges[i]) extent = {.begin = ranges[i]->begin, .stable = ranges[i]->end, .end = ranges[i]->end};
  }
  return extents;
}

}  // namespace lazaret::rocketmq
