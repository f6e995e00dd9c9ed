#pragma once

#include "broker/cluster.hpp"
#include "kafka/client/client.hpp"

namespace lazaret::kafka {

/// `broker::Cluster::read`, on a client that has no group and so needs no right on one. One read a client at a time.
[[nodiscard]] Result<> read_range(Client& client, const broker::TopicPartition& from, broker::OffsetRange range,
                                  const std::function<bool(broker::StoredRecord&&)>& each);

}  // namespace lazaret::kafka
