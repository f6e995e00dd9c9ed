#include "watch/alerts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "format/case_id.hpp"

namespace lazaret::watch {
namespace {

constexpr int kLagSamples = 3;

struct PartitionRule {
  std::string_view kind;
  std::string_view state;
  std::string_view action;
};

constexpr PartitionRule kStuckRule{"stuck", "stuck", "lazaret lag shows the record, and lazaret isolate sets it aside"};
constexpr PartitionRule kBlockedRule{"blocked", "blocked", "The consumer's log says what it cannot read or write"};
constexpr PartitionRule kBreakerRule{"breaker", "paused by the breaker", "The consumer's log names the failure"};
constexpr PartitionRule kTransactionRule{"open-transaction", "held back by an open transaction",
                                         "Find its producer with kafka-transactions.sh"};
constexpr PartitionRule kGoneRule{"offsets-gone", "committed outside what the broker holds",
                                  "lazaret doctor says what is gone"};
constexpr PartitionRule kLagRule{"lag", "above the limit of lag", "lazaret doctor says why"};

const PartitionRule* rule_for(const Reading& reading) {
  if (reading.status == Diagnosis::blocked) return &kBlockedRule;
  if (reading.status == Diagnosis::paused) return &kBreakerRule;
  if (reading.status == Diagnosis::open_transaction) return &kTransactionRule;
  // An abandoned group's commits are overtaken by retention as a matter of course.
  if (reading.status == Diagnosis::offsets_gone) return reading.seen.held ? &kGoneRule : nullptr;
  return reading.was_stuck ? &kStuckRule : nullptr;
}

std::string id_of(const Alert& alert) {
  return format::short_digest(fmt::format("{:?} {:?} {:?} {:?}", alert.kind, alert.group, alert.topic, alert.cause));
}

}  // namespace

bool AlertBook::is_firing(const Alert& alert) const { return firing_.contains(id_of(alert)); }

std::vector<Alert> AlertBook::update(std::vector<Alert> holding, Time now) {
  std::vector<Alert> news;
  auto before = std::exchange(firing_, {});
  for (Alert& alert : holding) {
    alert.id = id_of(alert);
    if (firing_.contains(alert.id)) continue;
    alert.status = "firing";
    const auto known = before.extract(alert.id);
    alert.started_at = known ? known.mapped().started_at : now;
    if (!known || !std::ranges::includes(known.mapped().partitions, alert.partitions)) news.push_back(alert);
    // A partition that has been told of stays in the alert, so that one which comes and goes is told of once.
    if (known) alert.partitions.merge(known.mapped().partitions);
    if (known) alert.queues.merge(known.mapped().queues);
    firing_[alert.id] = alert;
  }
  for (Alert& alert : before | std::views::values) {
    alert.status = "resolved";
    alert.ended_at = now;
    news.push_back(std::move(alert));
  }
  return news;
}

std::vector<Alert> PartitionRules::check(std::span<const Reading> readings) {
  std::map<std::tuple<std::string, std::string, const PartitionRule*>, std::set<std::int32_t>> troubled;
  std::map<std::int32_t, std::string> names;
  const auto before = std::exchange(streaks_, {});
  for (const Reading& each : readings) {
    const auto& [topic, partition] = each.seen.where;
    if (!each.seen.queue.empty()) names[partition] = each.seen.queue;
    const PartitionRule* rule = rule_for(each);
    if (rule != nullptr) troubled[{each.seen.group, topic, rule}].insert(partition);

    const auto known = before.find({each.seen.group, each.seen.where});
    Streak streak = known != before.end() ? known->second : Streak{};
    if (each.lag > lag_limit_) {
      // Where another alert explains the lag, this one does not begin.
      if (rule == nullptr) streak = {.above = std::min(streak.above + 1, kLagSamples)};
    } else if (streak.above < kLagSamples || ++streak.within >= kLagSamples) {
      streak = {};
    }
    if (streak.above > 0) streaks_[{each.seen.group, each.seen.where}] = streak;
    if (streak.above >= kLagSamples) troubled[{each.seen.group, topic, &kLagRule}].insert(partition);
  }
  std::vector<Alert> alerts;
  for (const auto& [subject, partitions] : troubled) {
    const auto& [group, topic, rule] = subject;
    std::set<std::string> queues;
    for (const std::int32_t partition : partitions) {
      if (names.contains(partition)) queues.insert(names[partition]);
    }
    const auto which =
        partitions.size() == 1
            ? fmt::format("partition {} of {} is",
                          broker::spelled(*partitions.begin(), queues.empty() ? "" : *queues.begin()), topic)
            : fmt::format("{} partitions of {} are", partitions.size(), topic);
    alerts.push_back({.kind = std::string(rule->kind),
                      .group = group,
                      .topic = topic,
                      .partitions = partitions,
                      .queues = std::move(queues),
                      .summary = fmt::format("group {}: {} {}", group, which, rule->state),
                      .action = std::string(rule->action)});
  }
  return alerts;
}

}  // namespace lazaret::watch
