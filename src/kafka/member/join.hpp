#pragma once

#include <functional>
#include <memory>

#include "kafka/log/group_client.hpp"
#include "lazaret/options.hpp"

namespace lazaret::kafka {

/// A `GroupClient` on real Kafka.
class Membership : public GroupClient {
 public:
  /// Leaves the group, within seconds, and calls neither `wake` nor the log afterwards.
  /// Fetched records stay valid until they are released, which must be before this object goes.
  virtual void leave() = 0;
};

/// Checks the topics and the group, creates what is missing of ours, and subscribes.
/// `wake` is called, on any thread, when there is something to poll or fetch.
[[nodiscard]] Result<std::shared_ptr<Membership>> join_group(const Options& options, std::function<void()> wake);

}  // namespace lazaret::kafka
