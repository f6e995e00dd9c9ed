#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rocketmq/wire/stored.hpp"

// How a `Message` maps onto a body and properties. docs/formats/rocketmq.md describes it.
// The key is `KEYS`. The tag, the sharding key, the producer's message id and the user's properties are headers. The
// broker's own properties are left out both ways: a copy that bore them would be delayed again, or not flushed.

namespace lazaret::rocketmq {

/// The header of a message whose value is the bytes as stored, because they do not decompress. It says why.
inline constexpr std::string_view kDamageHeader = "lazaret-damaged";

/// Sorted by name, since a broker keeps no order.
[[nodiscard]] std::vector<Header> headers_of(const Stored& stored);

/// Never fails: see `kDamageHeader`. A sealed message comes back exactly as it was written.
[[nodiscard]] Message message_of(const Stored& stored);

struct Payload {
  std::string body{};
  std::string properties{};
  std::int32_t user_flag = 0;
  bool compressed = false;
};

/// A sealed message always has one. Any other is for a consumer that is not ours, so it gets a new message id, and is
/// refused if RocketMQ cannot carry it as it is.
[[nodiscard]] Result<Payload> payload_of(const Message& message);

void add_property(std::string& properties, std::string_view name, std::string_view value);

}  // namespace lazaret::rocketmq
