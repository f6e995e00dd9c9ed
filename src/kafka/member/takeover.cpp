#include "kafka/member/takeover.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/try.hpp"

namespace lazaret::kafka {

Result<std::vector<Assignment>> Takeover::plan(std::span<const PartitionId> partitions) const {
  LAZARET_ASSIGN(const auto source, check_identity());
  const auto all = partitions_of(source);
  if (std::ranges::any_of(partitions, [&](PartitionId id) { return id.partition >= source.partitions; })) {
    return fail(fmt::format("a broker does not know the new partitions of {} yet", source.name));
  }
  LAZARET_TRY(cluster.ensure_partitions(topics.retry_log.name, source.partitions));
  LAZARET_ASSIGN(auto commits, cluster.committed(options.group, all));

  // A new group's place is fixed for all partitions at once. So one that has no commit later on was added since, and
  // is read from its start.
  if (options.start == Start::latest &&
      std::ranges::none_of(commits, [](const auto& each) { return each.has_value(); })) {
    LAZARET_ASSIGN(const auto ranges, cluster.offsets(all));
    Commits ends;
    for (std::size_t i = 0; i < all.size(); ++i) commits[i] = ends[all[i]] = {.offset = ranges[i].end};
    LAZARET_TRY(commit(ends));
  }

  // The log's end is read after the commit, so a replay up to it sees every entry that the commit has passed.
  std::vector<broker::TopicPartition> asked;
  for (const PartitionId id : partitions) {
    asked.push_back({source.name, id.partition});
    asked.push_back({topics.retry_log.name, id.partition});
  }
  const auto ranges = cluster.offsets(asked);
  if (!ranges)
    return ranges.error().kind == Error::Kind::denied ? std::unexpected(ranges.error()) : fail(ranges.error().message);

  std::vector<Assignment> assignments;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const broker::OffsetRange held = (*ranges)[2 * i];
    const auto start = commits[partitions[i].partition].value_or(broker::Commit{.offset = held.begin});
    // This end stops at an open transaction, and another framework may have committed past one. Fetching will tell.
    LAZARET_TRY(check_offset(partitions[i].partition, start.offset, {.begin = held.begin, .end = INT64_MAX}));
    assignments.push_back({.id = partitions[i],
                           .topic_id = source.id,
                           .offset = start.offset,
                           .metadata = start.metadata,
                           .end = held.end,
                           .log_end = (*ranges)[(2 * i) + 1].end,
                           .tombstone_retention = topics.tombstone_retention});
  }
  return assignments;
}

Result<broker::TopicInfo> Takeover::check_identity() const {
  const auto same = [&](const broker::TopicInfo& was, std::string_view consequence) -> Result<broker::TopicInfo> {
    auto now = cluster.topic(was.name);
    if (now ? now->id == was.id : now.error().kind != Error::Kind::not_found) return now;
    return fail(fmt::format("topic {} was deleted{} while group {} was reading it, {}", was.name,
                            now ? " and created again" : "", options.group, consequence),
                Error::Kind::not_found);
  };
  LAZARET_ASSIGN(auto source, same(topics.source,
                                   "so its offsets mean nothing now. Choose new ones with kafka-consumer-groups.sh "
                                   "--reset-offsets, and start again"));
  LAZARET_TRY(same(topics.retry_log,
                   "so the records that waited in it are gone. Reconcile the source against what was "
                   "handled, and start again"));
  return source;
}

Result<> Takeover::check_offset(std::int32_t partition, std::int64_t offset, broker::OffsetRange held) const {
  if (offset >= held.begin && offset <= held.end) return {};
  const auto place =
      fmt::format("group {} is at offset {} of {}[{}]", options.group, offset, topics.source.name, partition);
  const auto reset = fmt::format(
      "`kafka-consumer-groups.sh --bootstrap-server BROKER --group {} --topic {}:{} --reset-offsets --to-earliest "
      "--execute`",
      options.group, topics.source.name, partition);
  return fail(
      offset < held.begin
          ? fmt::format("{}, which now begins at {}: {} records are gone unread, deleted by retention or by hand. "
                        "To go on without them, stop the group and run {}",
                        place, held.begin, held.begin - offset, reset)
          : fmt::format("{}, which ends at {}: the partition was truncated, or the topic was deleted and created "
                        "again. To read it from its start, stop the group and run {}",
                        place, held.end, reset),
      Error::Kind::not_found);
}

}  // namespace lazaret::kafka
