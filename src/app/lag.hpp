#pragma once

#include "app/watching.hpp"

namespace lazaret::app {

struct LagRow {
  std::string group{};
  std::string topic{};
  std::int32_t partition = 0;
  std::optional<std::int64_t> committed{};
  std::optional<std::int64_t> end{};
  std::optional<std::int64_t> lag{};
  watch::Diagnosis status = watch::Diagnosis::ok;
  std::optional<Duration> for_{};
  std::optional<Duration> delay{};
  std::optional<Duration> drain{};
  std::optional<double> consumed{};
  std::optional<double> produced{};
  std::string client{};
  std::string host{};
  std::optional<RecordView> record{};  ///< Of the first few stuck or stopped partitions.
  std::string note{};
  std::string queue{};
};

[[nodiscard]] std::vector<LagRow> lag_rows(broker::Cluster& cluster, std::span<const watch::Reading> readings,
                                           const cases::Display& display);

}  // namespace lazaret::app
