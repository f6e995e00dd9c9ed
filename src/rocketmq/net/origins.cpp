#include "rocketmq/net/origins.hpp"

#include <fmt/format.h>

#include "format/message_id.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

Call lookup_call(const format::Origin& origin) {
  return {.request = Request::find_by_key,
          .fields = {{"topic", origin.topic},
                     {"key", std::string(format::producers_id(origin.message_id))},
                     {"maxNum", "32"},
                     {"beginTimestamp", "0"},
                     {"endTimestamp", std::to_string(INT64_MAX)},
                     {"_UNIQUE_KEY_QUERY", "true"}}};
}

}  // namespace

Result<> find_origins(Client& client, const Shard& shard, std::span<format::Origin* const> origins) {
  std::vector<format::Origin*> asked;
  std::vector<Addressed> calls;
  for (format::Origin* origin : origins) {
    if (origin->offset >= 0 || format::producers_id(origin->message_id).empty()) continue;
    asked.push_back(origin);
    calls.push_back({.address = shard.address, .call = lookup_call(*origin)});
  }
  for (std::size_t i = 0; auto& reply : client.call_all(std::move(calls))) {
    format::Origin& origin = *asked[i++];
    if (!reply)
      return fail(fmt::format("cannot look up where a message was in {}: {}", origin.topic, reply.error().message));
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

}  // namespace lazaret::rocketmq
