#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/context.hpp"
#include "broker/cluster.hpp"

namespace lazaret::app {

struct EffectiveSetting {
  std::string name;
  std::string value;  ///< Without its secrets.
  std::string source;
};

/// Every setting that has a value, then the client's as `kafka.NAME` or `rocketmq.NAME`.
[[nodiscard]] Result<std::vector<EffectiveSetting>> effective_settings(const Context& context);

/// What the Kafka client is given: `-b` and `-X`, over `LAZARET_X_*`, over `[kafka]`, over the `-F` file.
/// It has `bootstrap.servers`, or else this fails.
[[nodiscard]] Result<Properties> kafka_properties(const Context& context);

/// The same for the RocketMQ client, whose name servers are `--namesrv`.
[[nodiscard]] Result<Properties> rocketmq_properties(const Context& context);

[[nodiscard]] Result<std::unique_ptr<broker::Cluster>> connect(const Context& context);

}  // namespace lazaret::app
