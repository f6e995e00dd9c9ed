#pragma once

#include "rocketmq/cluster/directory.hpp"

namespace lazaret::rocketmq {

/// For each message of a `%DLQ%` queue, headers that say where it came from, which `format::read_dead_letter`
/// reads. The broker records only the topic, so the first queue and offset are looked up in its index of message ids.
[[nodiscard]] Result<std::vector<std::vector<Header>>> origins_of(Client& client, Directory& directory,
                                                                  const Queue& from, std::span<const Stored> letters);

}  // namespace lazaret::rocketmq
