#pragma once

#include <cstdint>
#include <string>

#include "app/context.hpp"
#include "broker/cluster.hpp"

namespace lazaret::app {

struct SkipRequest {
  std::string group;
  broker::TopicPartition source;
  std::string quarantine_topic;  ///< As in `Options`.
};

struct Skip {
  std::string group;
  std::string topic;
  std::int32_t partition = 0;
  std::int64_t first_unreadable = 0;
  std::int64_t last_unreadable = 0;
  std::int64_t resume_at = 0;
  std::string error;
  std::string quarantine_topic;
  std::uint64_t members = 0;  ///< The group must have none when its offset is moved.
  bool executed = false;
};

/// Finds the offsets from the group's commit on that cannot be read. If the context says to execute, records them in
/// the quarantine topic and then commits past them. Refuses if the committed record can be read.
[[nodiscard]] Result<Skip> skip_unreadable(const Context& context, broker::Cluster& cluster,
                                           const SkipRequest& request);

}  // namespace lazaret::app
