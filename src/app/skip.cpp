#include "app/skip.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/quarantine_target.hpp"
#include "app/routing.hpp"
#include "app/units.hpp"
#include "core/try.hpp"

namespace lazaret::app {
namespace {

Result<std::int64_t> committed_offset(broker::Cluster& cluster, const SkipRequest& request) {
  LAZARET_ASSIGN(const auto commits, cluster.committed(request.group, {&request.source, 1}));
  if (commits.front()) return commits.front()->offset;
  return fail(fmt::format("group {} has no commit on {}[{}]; check the names", request.group, request.source.topic,
                          request.source.partition),
              Error::Kind::not_found);
}

/// Why the first batch from this offset on cannot be read. Empty if it can.
Result<std::string> damage_at(broker::Cluster& cluster, const broker::TopicPartition& source, std::int64_t offset) {
  const auto read = cluster.read(source, {.begin = offset, .end = offset + 1}, [](auto&&) { return false; });
  if (!read && read.error().kind != Error::Kind::damaged) return std::unexpected(read.error());
  return read ? "" : read.error().message;
}

/// The client does not say where a damaged batch ends, and each probe costs a new connection, so this doubles its
/// stride and then halves it. It leaps only onto the same damage, and so never over a readable batch.
Result<std::int64_t> end_of_damage(broker::Cluster& cluster, const broker::TopicPartition& source,
                                   broker::OffsetRange unknown, const std::string& damage) {
  for (std::int64_t stride = 1; unknown.end - unknown.begin > 1;) {
    const auto probe = unknown.begin + std::min(stride, (unknown.end - unknown.begin) / 2);
    LAZARET_ASSIGN(const auto found, damage_at(cluster, source, probe));
    stride = 2 * (probe - unknown.begin);
    (found == damage ? unknown.begin : unknown.end) = probe;
  }
  return unknown.end;
}

Result<> probe_forward(const Context& context, broker::Cluster& cluster, const broker::TopicPartition& source,
                       Skip& skip) {
  LAZARET_ASSIGN(const auto ranges, cluster.offsets({&source, 1}));
  const auto end = ranges.front().end;
  for (skip.resume_at = skip.first_unreadable; skip.resume_at < end;) {
    LAZARET_ASSIGN(const auto damage, damage_at(cluster, source, skip.resume_at));
    if (damage.empty()) break;
    if (skip.error.empty()) skip.error = damage;
    LAZARET_ASSIGN(skip.resume_at, end_of_damage(cluster, source, {.begin = skip.resume_at, .end = end}, damage));
    context.progress("unreadable offsets", skip.resume_at - skip.first_unreadable, 0);
  }
  skip.last_unreadable = skip.resume_at - 1;
  return {};
}

format::Envelope skip_notice(const Skip& skip, const std::string& topic_id) {
  const auto range = fmt::format("{}-{}", skip.first_unreadable, skip.last_unreadable);
  return {.message = {.headers = {{.name = "lazaret-unreadable", .value = range}}},
          .origin = {.topic = skip.topic,
                     .partition = skip.partition,
                     .offset = skip.first_unreadable,
                     .topic_id = topic_id},
          .group = skip.group,
          .history = {.first_failure = now(),
                      .last_failure = now(),
                      .failure = {.failure_class = FailureClass::data,
                                  .reason = fmt::format("offsets {} were skipped unread: {}", range, skip.error),
                                  .type = "unreadable batch"}}};
}

}  // namespace

Result<Skip> skip_unreadable(const Context& context, broker::Cluster& cluster, const SkipRequest& request) {
  if (is_rocketmq(cluster)) {
    return fail(
        "RocketMQ has no batches that cannot be read. A damaged message can be saved as it is stored: use `lazaret "
        "isolate`",
        Error::Kind::usage);
  }
  const auto& [group, source, pattern] = request;
  Skip skip{.group = group, .topic = source.topic, .partition = source.partition};
  LAZARET_ASSIGN(const auto topic, cluster.topic(source.topic));
  LAZARET_ASSIGN(skip.first_unreadable, committed_offset(cluster, request));
  LAZARET_ASSIGN(const auto groups, cluster.describe_groups({&group, 1}));
  skip.members = groups.front().members.size();
  if (context.execute && skip.members > 0) {
    return fail(
        fmt::format("group {} has {} member(s), and Kafka moves the offset only of a group that has none. "
                    "Stop them, then run this again",
                    group, skip.members));
  }
  LAZARET_TRY(probe_forward(context, cluster, source, skip));
  if (skip.error.empty()) {
    return fail(
        fmt::format("nothing to skip: {}[{}] can be read at {}, the offset of group {}. This command passes "
                    "only batches that no client can read",
                    source.topic, source.partition, skip.first_unreadable, group));
  }
  LAZARET_ASSIGN(const auto quarantine, quarantine_target(context, cluster, topic, group, pattern));
  skip.quarantine_topic = quarantine.name;
  if (!context.execute) return skip;

  const auto notice = quarantined_by(context, quarantine, skip_notice(skip, topic.id));
  LAZARET_TRY(cluster.write({&notice, 1}));
  LAZARET_ASSIGN(const auto still, committed_offset(cluster, request));
  if (still != skip.first_unreadable) {
    return fail(fmt::format("the offset of group {} moved to {} meanwhile, and was left there", group, still));
  }
  LAZARET_TRY(cluster.move_offsets(group, {{source, {.offset = skip.resume_at}}}));
  skip.executed = true;
  return skip;
}

}  // namespace lazaret::app
