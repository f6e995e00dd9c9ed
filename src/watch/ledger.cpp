#include "watch/ledger.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace lazaret::watch {

Result<CaseLinks> CaseLinks::load(const cases::Desk& desk, const std::string& group, const std::string& topic,
                                  std::string_view condition) {
  CaseLinks links;
  const auto query = fmt::format(
      "SELECT {} FROM cases c JOIN sources s ON s.id = c.source WHERE s.cluster = $1 AND c.origin_topic IN ($2, '') "
      "AND c.consumer_group IN ($3, '') AND (c.origin_topic <> '' OR substr(s.topic, 1, length($2)) = $2) AND ({}) "
      "ORDER BY c.seq",
      sql::columns<CaseLink>("c."), condition);
  LAZARET_ASSIGN(links.all_, sql::query<CaseLink>(desk.db(), query, {desk.cluster->id(), topic, group}));
  for (std::size_t i = 0; const CaseLink& link : links.all_) {
    if (!link.origin_message_id.empty()) links.named_.emplace(link.origin_message_id, i);
    links.placed_.emplace(Place(static_cast<std::int32_t>(link.origin_partition), link.origin_offset), i++);
  }
  return links;
}

const CaseLink* CaseLinks::at(Place place, Time timestamp, const std::string& message_id) const {
  if (!message_id.empty()) {
    const auto found = named_.find(message_id);
    return found != named_.end() ? &all_[found->second] : nullptr;
  }
  for (auto [each, end] = placed_.equal_range(place); each != end; ++each) {
    const CaseLink& link = all_[each->second];
    if (link.origin_time <= Time{} || timestamp <= Time{} || link.origin_time == timestamp) return &link;
  }
  return nullptr;
}

Result<> need_partition(const broker::Cluster& cluster, const broker::TopicInfo& topic, std::int64_t partition) {
  if (topic.has(partition)) return {};
  if (topic.queues.empty())
    return fail(fmt::format("{} has partitions 0 to {}", topic.name, topic.partitions - 1), Error::Kind::usage);
  std::vector<std::string> runs;
  for (const auto run :
       topic.queues | std::views::chunk_by([](auto before, auto after) { return before + 1 == after; })) {
    runs.push_back(cluster.queue_name(run.front()) + (run.size() > 1 ? " to " + cluster.queue_name(run.back()) : ""));
  }
  return fail(fmt::format("{} has the queues {}", topic.name, fmt::join(runs, ", ")), Error::Kind::usage);
}

Result<std::vector<Span>> spans_of(broker::Cluster& cluster, const broker::TopicInfo& topic, const std::string& group,
                                   const Stretch& stretch) {
  if (stretch.partition) LAZARET_TRY(need_partition(cluster, topic, *stretch.partition));
  const auto partitions = broker::partitions_of(topic);
  LAZARET_ASSIGN(const auto commits, cluster.committed(group, partitions));
  if (std::ranges::none_of(commits, [](const auto& commit) { return commit.has_value(); })) {
    LAZARET_ASSIGN(const auto groups, cluster.describe_groups({&group, 1}));
    if (groups.front().members.empty())
      return fail(fmt::format("group {} has no member, and no commit on {}; check the names", group, topic.name),
                  Error::Kind::not_found);
  }
  LAZARET_ASSIGN(const auto held, cluster.offsets(partitions));
  std::vector<std::optional<std::int64_t>> starts;
  if (stretch.since) {
    LAZARET_ASSIGN(starts, cluster.offsets_at(partitions, *stretch.since));
  }
  std::vector<Span> spans;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    if (stretch.partition && stretch.partition != partitions[i].partition) continue;
    // Producers' clocks differ, so a late record may be followed by early ones, and `until` cannot end the range.
    const std::int64_t begin =
        std::max({held[i].begin, stretch.first.value_or(0), stretch.since ? starts[i].value_or(held[i].end) : 0});
    const std::int64_t end = std::min(held[i].end - 1, stretch.last.value_or(held[i].end)) + 1;
    spans.push_back({.where = partitions[i],
                     .held = held[i],
                     .range = {.begin = begin, .end = std::max(begin, end)},
                     .committed = commits[i].transform([](const auto& commit) { return commit.offset; })});
  }
  return spans;
}

Result<> scan(const cases::Desk& desk, std::span<const Span> spans, const Stretch& stretch, const EachRecord& each) {
  std::uint64_t total = 0;
  for (const Span& span : spans) total += span.range.end - span.range.begin;
  std::uint64_t done = 0;
  for (const Span& span : spans) {
    const auto label = "reading " + span.where.topic;
    LAZARET_TRY(desk.cluster->read(span.where, span.range, [&](broker::StoredRecord&& record) {
      desk.progress(label, ++done, total);
      if (record.timestamp >= stretch.since.value_or(Time::min()) &&
          record.timestamp < stretch.until.value_or(Time::max()))
        each(span, std::move(record));
      return true;
    }));
  }
  return {};
}

}  // namespace lazaret::watch
