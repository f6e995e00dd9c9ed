// Keys, offsets, reasons and causes stay out of labels, so the number of series follows the number of partitions.

#include "watch/census.hpp"

namespace lazaret::watch {
namespace {

using Labels = format::Exposition::Labels;

double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

Labels partition_labels(const Reading& each) {
  Labels labels{{"consumergroup", each.seen.group},
                {"topic", each.seen.where.topic},
                {"partition", std::to_string(each.seen.where.partition)}};
  if (!each.seen.queue.empty()) labels.emplace_back("queue", each.seen.queue);
  return labels;
}

}  // namespace

void write_metrics(format::Exposition& out, std::span<const Reading> readings) {
  out.family("consumergroup_lag", "Offsets from the group's commit to the end of the partition.");
  for (const Reading& each : readings) {
    if (each.lag) out.sample(partition_labels(each), *each.lag);
  }
  out.family("consumergroup_current_offset", "The group's commit.");
  for (const Reading& each : readings) {
    if (each.seen.committed) out.sample(partition_labels(each), *each.seen.committed);
  }
  out.family("consumergroup_delay_seconds", "How long the oldest unread record has waited, at least.");
  for (const Reading& each : readings) out.sample(partition_labels(each), in_seconds(each.delay.value_or(Duration{})));
  out.family("consumergroup_status", "1, with the partition's diagnosis as a label.");
  for (const Reading& each : readings) {
    Labels labels = partition_labels(each);
    labels.emplace_back("status", name(each.status));
    out.sample(labels, 1);
  }
}

void write_metrics(format::Exposition& out, const Census& census, Time now) {
  std::map<Labels, std::int64_t> counts;
  std::map<Labels, Duration> ages;
  for (const Census::Cases& each : census.cases) {
    Labels labels{{"consumergroup", each.group}, {"topic", each.topic}};
    Duration& age = ages[labels];
    if (is_unresolved(each.state)) age = std::max(age, now - each.first_failure);
    labels.emplace_back("state", name(each.state));
    counts[labels] += each.count;
    labels.back().second = "open";
    counts.try_emplace(labels, 0);  // So that a graph falls to 0 instead of ending.
  }
  out.family("cases", "Cases in the store, by state.");
  for (const auto& [labels, count] : counts) out.sample(labels, count);
  out.family("oldest_open_case_age_seconds",
             "Since the first failure of the oldest open or fixed case. 0 if there is none.");
  for (const auto& [labels, age] : ages) out.sample(labels, in_seconds(age));
  out.family("redriven_cases", "Cases that were sent back, by whether they had been fixed and by outcome.");
  for (const Census::Redrives& each : census.redrives) {
    out.sample({{"consumergroup", each.group},
                {"topic", each.topic},
                {"fixed", each.fixed != 0 ? "true" : "false"},
                {"outcome", std::string(name(each.outcome))}},
               each.count);
  }
}

}  // namespace lazaret::watch
