#pragma once

#include <functional>
#include <memory>
#include <shared_mutex>
#include <string_view>
#include <vector>

#include "kafka/client/client.hpp"
#include "kafka/member/errands.hpp"
#include "kafka/member/topics.hpp"

namespace lazaret::kafka {

/// The size of the batches that a member writes. Reading one entry back costs its whole batch.
inline constexpr std::int64_t kBatchBytes = 128 << 10;

/// A member's way back to the code that runs it, which it may outlive.
class LineToCaller {
 public:
  LineToCaller(Log to_log, std::function<void()> to_wake) : log_(std::move(to_log)), wake_(std::move(to_wake)) {}

  void log(LogLevel level, std::string_view line) {
    const std::shared_lock lock(mutex_);
    if (log_) log_(level, line);
  }

  void wake() {
    const std::shared_lock lock(mutex_);
    if (wake_) wake_();
  }

  void cut() {
    const std::scoped_lock lock(mutex_);
    log_ = nullptr;
    wake_ = nullptr;
  }

 private:
  std::shared_mutex mutex_;
  Log log_;
  std::function<void()> wake_;
};

/// What the parts of one member have in common.
struct Site {
  const Options options;
  std::shared_ptr<LineToCaller> caller;
  std::unique_ptr<broker::Cluster> cluster;
  const std::vector<TopicSet> topics;
  Errands errands{[this] { wake(); }};

  void wake() const { caller->wake(); }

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
