#include "rocketmq/cluster/dead_letters.hpp"

#include <fmt/format.h>

#include "core/try.hpp"
#include "format/envelope.hpp"
#include "rocketmq/cluster/connect.hpp"
#include "rocketmq/cluster/queues.hpp"
#include "rocketmq/net/origins.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

/// After retries by POP, the broker names its own retry topic as the origin.
std::string first_topic_of(const Stored& letter, std::string_view group) {
  std::string_view topic = letter.property("RETRY_TOPIC").value_or(letter.property("DLQ_ORIGIN_TOPIC").value_or(""));
  const auto prefix = fmt::format("{}{}", kRetryPrefix, group);
  if (topic.starts_with(prefix)) topic.remove_prefix(std::min(prefix.size() + 1, topic.size()));
  return std::string(topic);
}

Result<> place_origins(Client& client, Directory& directory, const Queue& from, std::span<format::Origin> origins) {
  std::map<std::string, std::vector<format::Origin*>> by_topic;
  for (format::Origin& origin : origins) by_topic[origin.topic].push_back(&origin);
  for (const auto& [topic, some] : by_topic) {
    auto shards = directory.shards(topic);
    if (!shards && shards.error().kind == Error::Kind::failed) return std::unexpected(shards.error());
    if (!shards) continue;
    // A dead letter nearly always lies on the broker that had the message.
    std::ranges::partition(*shards, [&](const Shard& shard) { return shard.broker == from.shard.broker; });
    for (const Shard& shard : *shards) {
      if (!shard.address.empty()) LAZARET_TRY(find_origins(client, shard, some));
    }
  }
  return {};
}

}  // namespace

Result<std::vector<std::vector<Header>>> origins_of(Client& client, Directory& directory, const Queue& from,
                                                    std::span<const Stored> letters) {
  const std::string group = from.topic.substr(kDeadLetterPrefix.size());
  std::vector<format::Origin> origins;
  for (const Stored& letter : letters) {
    origins.push_back({.topic = first_topic_of(letter, group),
                       .partition = -1,
                       .offset = -1,
                       .timestamp = letter.born,
                       .message_id = letter.id()});
  }
  LAZARET_TRY(place_origins(client, directory, from, origins));
  std::vector<std::vector<Header>> all(letters.size());
  for (std::size_t i = 0; i < letters.size(); ++i) {
    // Lazaret's own, in a quarantine topic that was given this name.
    if (origins[i].topic.empty() && format::is_sealed(message_of(letters[i]))) continue;
    auto& headers = all[i];
    format::put(headers, "rocketmq-dlq-topic", std::move(origins[i].topic));
    format::put(headers, "rocketmq-dlq-partition", std::to_string(origins[i].partition));
    format::put(headers, "rocketmq-dlq-offset", std::to_string(origins[i].offset));
    format::put(headers, "rocketmq-dlq-timestamp", std::to_string(format::epoch_ms(origins[i].timestamp)));
    format::put(headers, "rocketmq-dlq-id", std::move(origins[i].message_id));
    format::put(headers, "rocketmq-dlq-group", group);
    format::put(headers, "rocketmq-dlq-attempts", std::to_string(letters[i].redeliveries));
    format::put(headers, "rocketmq-dlq-reason", "its consumer gave up on it; RocketMQ does not record why");
  }
  return all;
}

}  // namespace lazaret::rocketmq
