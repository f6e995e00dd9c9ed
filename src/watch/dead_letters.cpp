#include "watch/dead_letters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cases/ownership.hpp"
#include "format/dead_letter.hpp"
#include "format/fingerprint.hpp"
#include "watch/watcher.hpp"

namespace lazaret::watch {

bool is_brokers_retry_topic(const broker::Cluster& cluster, std::string_view topic) {
  const auto prefix = cluster.dialect().retry_prefix;
  return !prefix.empty() && topic.starts_with(prefix);
}

bool has_topic(const broker::Extents& extents, const std::string& topic) {
  const auto first = extents.lower_bound({.topic = topic});
  return first != extents.end() && first->first.topic == topic;
}

Result<std::map<std::string, std::string>> find_dead_letter_topics(broker::Cluster& cluster,
                                                                   std::span<const Subscription> subscriptions,
                                                                   const QuarantineOf& quarantine_of) {
  std::map<std::string, std::string> guesses;
  const std::string prefix(cluster.dialect().dead_letter_prefix);
  for (const Subscription& each : subscriptions) {
    if (is_brokers_retry_topic(cluster, each.second)) continue;
    guesses[quarantine_of(each)] = each.second;
    for (const auto* ending : {"-dlt", ".DLT", ".dlt", ".dlq", "-dlq", ".DLQ"})
      guesses[each.second + ending] = each.second;
    if (prefix.empty() || each.first.empty()) continue;
    // It takes the group's dead letters of every topic.
    const auto [guess, is_new] = guesses.try_emplace(prefix + each.first, each.second);
    if (guess->second != each.second) guess->second.clear();
  }
  LAZARET_ASSIGN(const auto extents, cluster.extents(guesses | std::views::keys | std::ranges::to<std::vector>()));
  std::erase_if(guesses, [&](const auto& guess) { return !has_topic(extents, guess.first); });
  return guesses;
}

std::optional<Duration> retention_of(const broker::TopicSettings& settings) {
  constexpr std::chrono::milliseconds kForEver = std::chrono::years(100);
  const std::chrono::milliseconds kept(settings.retention_ms.value_or(-1));
  if (!settings.deletes.value_or(true) || kept.count() < 0 || kept > kForEver) return std::nullopt;
  return kept;
}

Result<Pile> pile_of(broker::Cluster& cluster, const std::string& topic) {
  LAZARET_ASSIGN(const auto info, cluster.topic(topic));
  const auto partitions = broker::partitions_of(info);
  LAZARET_ASSIGN(const auto commits, cluster.committed(cases::kCollectorGroup, partitions));
  LAZARET_ASSIGN(const auto ranges, cluster.offsets(partitions));
  Pile pile;
  for (const auto& [where, commit, range] : std::views::zip(partitions, commits, ranges)) {
    pile.held += range.end - range.begin;
    pile.ever_collected |= commit.has_value();
    const std::int64_t next = std::max(commit ? commit->offset : 0, range.begin);
    if (next >= range.end) continue;
    const Head head = read_head(cluster, where, {.begin = next, .end = range.end});
    if (head.record || head.error) pile.uncollected += range.end - next;
    if (head.record)
      pile.oldest_uncollected = std::min(pile.oldest_uncollected.value_or(Time::max()), head.record->timestamp);
  }
  pile.retention = retention_of(cluster.settings(topic).value_or(broker::TopicSettings{}));
  return pile;
}

Result<Recent> recent_of(broker::Cluster& cluster, const broker::TopicInfo& topic, const std::string& group, Time now) {
  constexpr std::int64_t kSampledOfAPartition = 300;
  const Time hour_ago = now - std::chrono::hours(1);
  const auto partitions = broker::partitions_of(topic);
  LAZARET_ASSIGN(const auto starts, cluster.offsets_at(partitions, hour_ago));
  LAZARET_ASSIGN(const auto ranges, cluster.offsets(partitions));
  Recent recent;
  std::map<std::string, std::int64_t> causes;
  for (const auto& [where, start, range] : std::views::zip(partitions, starts, ranges)) {
    recent.last_hour += range.end - start.value_or(range.end);
    LAZARET_TRY(
        cluster.read(where, {.begin = std::max(range.begin, range.end - kSampledOfAPartition), .end = range.end},
                     [&](broker::StoredRecord&& record) {
                       const auto envelope =
                           format::read_dead_letter(std::move(record.message), topic.name, record.timestamp).envelope;
                       if (!group.empty() && !envelope.group.empty() && envelope.group != group) return true;
                       ++recent.sampled;
                       recent.without_origin += envelope.origin.topic.empty() || envelope.origin.offset < 0 ? 1 : 0;
                       recent.from_itself += envelope.origin.topic == topic.name ? 1 : 0;
                       const Failure& failure = envelope.history.failure;
                       if (record.timestamp >= hour_ago)
                         ++causes[fmt::format("{}{}{}", failure.type, failure.type.empty() ? "" : ": ",
                                              format::reason_pattern(failure.reason))];
                       return true;
                     }));
  }
  for (const auto& [cause, count] : causes) {
    if (count > recent.of_commonest) std::tie(recent.commonest, recent.of_commonest) = std::tie(cause, count);
  }
  return recent;
}

}  // namespace lazaret::watch
