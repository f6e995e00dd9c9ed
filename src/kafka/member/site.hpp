#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kafka/client/client.hpp"
#include "kafka/member/errands.hpp"
#include "kafka/member/topics.hpp"

namespace lazaret::kafka {

/// What the parts of one member have in common.
struct Site {
  const Options& options;
  std::function<void()> wake;
  std::unique_ptr<broker::Cluster> cluster;
  const std::vector<TopicSet> topics;
  Errands errands{wake};

  [[nodiscard]] ClientSpec spec(Role role, Properties defaults, Properties forced) const {
    return {.role = role,
            .brokers = options.brokers,
            .user = options.properties,
            .defaults = std::move(defaults),
            .forced = std::move(forced),
            .log = options.log};
  }

  /// Has the loop woken whenever something arrives in the empty queue.
  void wake_on(rd_kafka_queue_t* queue) {
    rd_kafka_queue_cb_event_enable(
        queue, [](rd_kafka_t* /*client*/, void* site) { static_cast<Site*>(site)->wake(); }, this);
  }
};

}  // namespace lazaret::kafka
