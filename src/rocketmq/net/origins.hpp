#pragma once

#include <span>

#include "format/envelope.hpp"
#include "rocketmq/net/client.hpp"

namespace lazaret::rocketmq {

/// A broker's copy of a message does not say where it was first, but the broker's index does.
/// Asks one broker about the origins that have no place yet. It may have deleted them, or not let us look.
[[nodiscard]] Result<> find_origins(Client& client, const Shard& shard, std::span<format::Origin* const> origins);

}  // namespace lazaret::rocketmq
