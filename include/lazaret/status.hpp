#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lazaret/record.hpp"

namespace lazaret {

struct Attempts {
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
};

struct PartitionStatus {
  std::string topic;
  std::int32_t partition = 0;
  std::int64_t committed = -1;  ///< The last commit that the broker accepted.
  std::int64_t position = -1;   ///< The next offset to read.
  std::uint64_t waiting = 0;    ///< Records that wait for a retry, or behind one.
  std::string blocked{};        ///< Why the commit cannot move. Empty when it can.
};

enum class Flow : std::uint8_t {
  normal,
  outage,   ///< The breaker is open: only probes go out.
  ramping,  ///< Traffic is coming back after an outage.
  paused,   ///< `RetryPolicy::pause_above` was passed.
};

/// What a consumer has done since it started, and how it stands now.
struct Status {
  std::uint64_t handled = 0;
  std::uint64_t quarantined = 0;  ///< Counted once the write is acknowledged.
  Attempts first{};
  Attempts quick{};
  std::vector<Attempts> levels{};  ///< One for each of `RetryPolicy::delays`.
  Duration delay{};                ///< From its timestamp to its success, for a record that was handled lately.
  Flow flow = Flow::normal;
  std::string why{};  ///< The cause, unless the flow is normal.
  std::vector<PartitionStatus> partitions{};
};

}  // namespace lazaret
