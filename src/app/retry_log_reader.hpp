#pragma once

#include <cstdint>
#include <functional>

#include "app/context.hpp"
#include "broker/cluster.hpp"
#include "kafka/log/entry.hpp"

namespace lazaret::app {

struct RetryLogPartition {
  broker::TopicPartition source;
  std::string group;
  std::string topic_id;        ///< Of the source topic.
  std::int64_t committed = 0;  ///< The group's offset in the source.
  broker::OffsetRange log{};
};

/// Gives each entry that still waits to `each`, in the order of the log, until it returns false. A nudged one is due.
/// Reads the log twice, so that memory holds a few dozen bytes for a waiting record and no payloads.
[[nodiscard]] Result<> read_waiting_entries(broker::Cluster& cluster, const RetryLogPartition& partition,
                                            const Progress& progress, const std::function<bool(kafka::Entry&&)>& each);

}  // namespace lazaret::app
