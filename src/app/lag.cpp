#include "app/lag.hpp"

#include <cmath>
#include <ranges>

namespace lazaret::app {

std::vector<LagRow> lag_rows(broker::Cluster& cluster, std::span<const watch::Reading> readings,
                             const cases::Display& display) {
  const auto rounded = [](double rate) { return std::round(rate * 10) / 10; };
  std::vector<LagRow> rows;
  for (const watch::Reading& each : readings) {
    const watch::Sighting& seen = each.seen;
    rows.push_back({.group = seen.group,
                    .topic = seen.where.topic,
                    .partition = seen.where.partition,
                    .committed = seen.committed,
                    .end = seen.extent.transform([](const auto& extent) { return extent.end; }),
                    .lag = each.lag,
                    .status = each.status,
                    .for_ = each.still_for,
                    .delay = each.delay,
                    .drain = each.drain,
                    .consumed = each.consumed.transform(rounded),
                    .produced = each.produced.transform(rounded),
                    .client = seen.client,
                    .host = seen.host,
                    .note = each.note,
                    .queue = seen.queue});
  }
  int reads_left = 20;
  for (const auto status : {watch::Diagnosis::stuck, watch::Diagnosis::stopped}) {
    for (auto [each, row] : std::views::zip(readings, rows)) {
      if (each.status != status || !each.head_offset || reads_left-- <= 0) continue;
      const auto head =
          watch::read_head(cluster, each.seen.where, {.begin = *each.head_offset, .end = *each.head_offset + 1});
      if (head.record) row.record = view_of(*head.record, display);
    }
  }
  return rows;
}

}  // namespace lazaret::app
