#include "rocketmq/cluster/dead_letters.hpp"

#include <fmt/format.h>

#include "core/try.hpp"
#include "format/envelope.hpp"
#include "rocketmq/cluster/connect.hpp"
#include "rocketmq/cluster/queues.hpp"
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

Call lookup_call(const format::Origin& origin) {
  return {.request = Request::find_by_key,
          .fields = {{"topic", origin.topic},
                     {"key", std::string(producers_id(origin.message_id))},
                     {"maxNum", "32"},
                     {"beginTimestamp", "0"},
                     {"endTimestamp", std::to_string(INT64_MAX)},
                     {"_UNIQUE_KEY_QUERY", "true"}}};
}

/// Asks one broker about the origins that have no place yet. It may have deleted them, or not let us look.
Result<> look_up(Client& client, const Shard& shard, std::span<format::Origin* const> origins) {
  std::vector<format::Origin*> asked;
  std::vector<Addressed> calls;
  for (format::Origin* origin : origins) {
    if (origin->offset >= 0 || producers_id(origin->message_id).empty()) continue;
    asked.push_back(origin);
    calls.push_back({.address = shard.address, .call = lookup_call(*origin)});
  }
  for (std::size_t i = 0; auto& reply : client.call_all(std::move(calls))) {
    format::Origin& origin = *asked[i++];
    if (!reply)
      return fail(fmt::format("cannot look up where a dead letter was in {}: {}", origin.topic, reply.error().message));
    if (reply->code != Reply::ok) continue;
    for (const Stored& found : read_stored(reply->body).value_or(std::vector<Stored>())) {
      if (found.topic != origin.topic || found.id() != origin.message_id) continue;
      origin.partition = partition_of(shard.broker, found.queue);
      origin.offset = found.offset;
      origin.timestamp = found.stored_at;
    }
  }
  return {};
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
      if (!shard.address.empty()) LAZARET_TRY(look_up(client, shard, some));
    }
  }
  return {};
}

}  // namespace

std::string_view producers_id(std::string_view id) {
  for (int part = 0; part < 2; ++part) id = id.substr(0, id.rfind('-'));
  return id;
}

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
