#include "consumer/metrics.hpp"

#include "format/exposition.hpp"
#include "kafka/client/connect.hpp"

namespace lazaret::consumer {
namespace {

using format::Exposition;

void write_partitions(Exposition& out, const std::string& group, const Status& status, const Ends& ends) {
  const auto labels = [&](const PartitionStatus& each) {
    return Exposition::Labels{
        {"consumergroup", group}, {"topic", each.topic}, {"partition", std::to_string(each.partition)}};
  };
  out.family("consumer_lag", "Offsets from the commit to the end of a partition that this member holds.");
  for (const auto& each : status.partitions) {
    const auto end = ends.find({.topic = each.topic, .partition = each.partition});
    if (end != ends.end() && each.committed >= 0)
      out.sample(labels(each), std::max<std::int64_t>(end->second - each.committed, 0));
  }
  out.family("consumer_waiting_records", "Records that wait for a retry, or behind one.");
  for (const auto& each : status.partitions) out.sample(labels(each), each.waiting);
  out.family("consumer_blocked", "1 while the partition's commit cannot move.");
  for (const auto& each : status.partitions) out.sample(labels(each), !each.blocked.empty());
}

}  // namespace

Ends EndOffsets::of(const std::vector<PartitionStatus>& partitions) {
  using namespace std::chrono_literals;
  if (partitions.empty()) return {};
  std::unique_lock lock(mutex_);
  if (!asking_.valid() || asking_.wait_for(0s) == std::future_status::ready) {
    std::vector<broker::TopicPartition> names;
    names.reserve(partitions.size());
    for (const auto& each : partitions) names.push_back({.topic = each.topic, .partition = each.partition});
    asking_ = std::async(std::launch::async, [this, names = std::move(names)] { return ask(names); });
  }
  const auto asking = asking_;
  lock.unlock();
  return asking.wait_for(2s) == std::future_status::ready ? asking.get() : Ends{};
}

Ends EndOffsets::ask(const std::vector<broker::TopicPartition>& partitions) {
  // The consumer's own client already logs what is wrong with the brokers.
  if (!cluster_) cluster_ = kafka::connect(options_.brokers, options_.properties, nullptr).value_or(nullptr);
  Ends ends;
  if (!cluster_) return ends;
  const auto ranges = cluster_->offsets(partitions);
  for (std::size_t i = 0; ranges && i < partitions.size(); ++i) ends[partitions[i]] = (*ranges)[i].end;
  return ends;
}

std::string metrics_text(const Options& options, const Status& status, const Ends& ends) {
  const std::pair<std::string_view, std::string> group{"consumergroup", options.group};
  Exposition out;
  out.family("consumer_handled_total", "Records that the handler finished.");
  out.sample({group}, status.handled);
  out.family("consumer_quarantined_total", "Records whose write to quarantine was acknowledged.");
  out.sample({group}, status.quarantined);

  out.family("consumer_attempts_total",
             "Calls of the handler, by level (first, quick, or the delay's number) and outcome.");
  const auto attempts = [&](const std::string& level, const Attempts& tally) {
    out.sample({group, {"level", level}, {"outcome", "succeeded"}}, tally.succeeded);
    out.sample({group, {"level", level}, {"outcome", "failed"}}, tally.failed);
  };
  attempts("first", status.first);
  attempts("quick", status.quick);
  for (std::size_t i = 0; i < status.levels.size(); ++i) attempts(std::to_string(i + 1), status.levels[i]);

  out.family("consumer_record_delay_seconds",
             "From its timestamp to its success, for the latest sampled first attempt.");
  out.sample({group}, std::chrono::duration<double>(status.delay).count());
  out.family("consumer_breaker", "1 for the state that the breaker is in.");
  for (const auto& [flow, state] : {std::pair(Flow::normal, "closed"),
                                    {Flow::outage, "open"},
                                    {Flow::ramping, "ramping"},
                                    {Flow::paused, "paused"}}) {
    out.sample({group, {"state", state}}, status.flow == flow);
  }
  write_partitions(out, options.group, status, ends);
  return out.text();
}

}  // namespace lazaret::consumer
