#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "broker/cluster.hpp"

// One look at consumer groups, from outside.

namespace lazaret::watch {

/// Why a Lazaret consumer says that it is not moving.
enum class Halt : std::uint8_t { none, outage, paused, blocked };

/// Reads that out of a commit's metadata, which only a broker's own module understands.
using HaltOf = std::function<Halt(std::string_view metadata)>;

struct Scope {
  std::vector<std::string> groups{};  ///< Empty: all that the caller may see.
  std::vector<std::string> topics{};  ///< Empty: all that those groups read.
};

/// One partition, as one group stands on it.
struct Sighting {
  std::string group{};
  broker::TopicPartition where{};
  std::optional<std::int64_t> committed{};
  std::optional<broker::Extent> extent{};
  bool held = false;  ///< A member has it, or the members are sharing partitions out.
  bool rebalancing = false;
  std::string client{};  ///< Of that member, as is the host.
  std::string host{};
  std::size_t member = 0;  ///< Tells the members of one group apart.
  Halt halt = Halt::none;
  std::string queue{};    ///< From `Cluster::queue_name`.
  bool isolated = false;  ///< `isolate` put the commit here, under running members.

  [[nodiscard]] std::string partition() const { return broker::spelled(where.partition, queue); }
};

struct Survey {
  std::vector<Sighting> partitions{};  ///< By group, topic and partition.
  std::vector<Error> troubles{};       ///< Groups of the scope that could not be seen, or that read nothing.
};

[[nodiscard]] Result<Survey> survey(broker::Cluster& cluster, const Scope& scope, const HaltOf& halt_of);

}  // namespace lazaret::watch
