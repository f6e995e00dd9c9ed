#pragma once

#include <memory>

#include "broker/cluster.hpp"
#include "rocketmq/net/client.hpp"

namespace lazaret::rocketmq {

inline constexpr std::string_view kBrokerName = "RocketMQ";

/// Fails unless a name server and a broker answer.
[[nodiscard]] Result<std::unique_ptr<broker::Cluster>> connect(std::shared_ptr<Client> client);

/// Sets the metadata of a group's commits on every queue of a topic, and leaves the offsets alone.
[[nodiscard]] Result<> leave_note(Client& client, const std::string& group, const std::string& topic,
                                  const std::string& text);

/// The partition that people call `broker-a:2`. Nothing for other text.
[[nodiscard]] std::optional<std::int32_t> parse_queue_name(std::string_view name);

}  // namespace lazaret::rocketmq
