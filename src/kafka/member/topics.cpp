#include "kafka/member/topics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/try.hpp"
#include "kafka/client/admin_dialect.hpp"
#include "kafka/log/entry.hpp"

namespace lazaret::kafka {
namespace {

using namespace std::chrono_literals;
using Milliseconds = std::chrono::milliseconds;

constexpr std::int64_t kDefaultRecordBytes = 1'048'588;
constexpr std::int64_t kRoomForHeaders = 65'536;
constexpr Milliseconds kTombstoneRetention = 24h;
constexpr Milliseconds kLeastTombstoneRetention = 10s;
constexpr Milliseconds kRetrySegment = 1h;  // Compaction leaves the open segment alone.

Result<> check_quarantine(const std::string& name, const broker::TopicSettings& settings, const Log& log) {
  if (settings.compacts.value_or(false)) {
    return fail(fmt::format("the quarantine topic {} is compacted, so it would keep only the last failure of each key; "
                            "run `{}`, or name another topic",
                            name, alter_command(name, "cleanup.policy=delete,retention.ms=-1")),
                Error::Kind::usage);
  }
  const bool expires = settings.retention_ms.value_or(-1) >= 0 || settings.retention_bytes.value_or(-1) >= 0;
  if (expires && log) {
    log(LogLevel::warning,
        fmt::format("the quarantine topic {} deletes old records, so collect its cases in time, or run `{}`", name,
                    alter_command(name, "retention.ms=-1,retention.bytes=-1")));
  }
  return {};
}

Result<> check_retry_log(const std::string& name, const broker::TopicSettings& settings) {
  if (!settings.compacts.value_or(false) || settings.deletes.value_or(false)) {
    return fail(fmt::format("the retry log {} must be compacted and nothing else, or records would expire while they "
                            "wait; run `{}`",
                            name, alter_command(name, "cleanup.policy=compact")),
                Error::Kind::usage);
  }
  if (settings.tombstone_retention_ms.value_or(INT64_MAX) < kLeastTombstoneRetention.count()) {
    return fail(fmt::format("the retry log {} drops tombstones before a replay could finish; run `{}`", name,
                            alter_command(name, fmt::format("delete.retention.ms={}", kTombstoneRetention.count()))),
                Error::Kind::usage);
  }
  return {};
}

struct OwnTopics {
  broker::TopicSpec quarantine;
  broker::TopicSpec retry_log;
};

OwnTopics own_topics(broker::Cluster& cluster, const Options& options, const broker::TopicInfo& source) {
  // The source's settings only size the topics that we create, so the right to read them is not asked for.
  const auto source_settings = cluster.settings(source.name).value_or(broker::TopicSettings{});
  const std::int64_t record_bytes = std::min<std::int64_t>(
      source_settings.max_record_bytes.value_or(kDefaultRecordBytes) + kRoomForHeaders, INT32_MAX);
  const auto spec = [&](std::string name, broker::TopicSettings settings) {
    settings.max_record_bytes = record_bytes;
    return broker::TopicSpec{
        .name = std::move(name), .partitions = source.partitions, .replicas = source.replicas, .settings = settings};
  };
  return {
      .quarantine = spec(quarantine_topic(options.quarantine_topic, source.name, options.group),
                         {.compacts = false, .deletes = true, .retention_ms = -1, .retention_bytes = -1}),
      .retry_log = spec(retry_topic(source.name, options.group), {.compacts = true,
                                                                  .deletes = false,
                                                                  .tombstone_retention_ms = kTombstoneRetention.count(),
                                                                  .segment_ms = kRetrySegment.count()})};
}

Result<TopicSet> prepare_topic(broker::Cluster& cluster, const Options& options, const broker::TopicInfo& source) {
  const auto [quarantine_spec, retry_spec] = own_topics(cluster, options, source);
  TopicSet set{.source = source, .quarantine_spec = quarantine_spec};
  auto quarantine = cluster.ensure_topic(set.quarantine_spec);
  auto retry_log = cluster.ensure_topic(retry_spec);
  // An administrator should get both commands at once.
  if (!quarantine && !retry_log) quarantine.error().message += "\n" + retry_log.error().message;
  LAZARET_ASSIGN(set.quarantine, std::move(quarantine));
  LAZARET_ASSIGN(set.retry_log, std::move(retry_log));

  LAZARET_ASSIGN(const auto of_quarantine, cluster.settings(set.quarantine.name));
  LAZARET_TRY(check_quarantine(set.quarantine.name, of_quarantine, options.log));
  LAZARET_ASSIGN(const auto of_log, cluster.settings(set.retry_log.name));
  LAZARET_TRY(check_retry_log(set.retry_log.name, of_log));
  set.tombstone_retention =
      std::min(Milliseconds(of_log.tombstone_retention_ms.value_or(INT64_MAX)), 365 * kTombstoneRetention);
  set.max_record_bytes = std::min(of_quarantine.max_record_bytes.value_or(kDefaultRecordBytes),
                                  of_log.max_record_bytes.value_or(kDefaultRecordBytes));
  return set;
}

}  // namespace

Result<> check_topic_names(const Options& options) {
  std::set<std::string> read(options.topics.begin(), options.topics.end());
  if (read.size() < options.topics.size()) return fail("topics names a topic twice", Error::Kind::usage);
  std::set<std::string> logs;
  for (const std::string& topic : options.topics) logs.insert(retry_topic(topic, options.group));
  for (const std::string& topic : options.topics) {
    const std::string quarantine = quarantine_topic(options.quarantine_topic, topic, options.group);
    if (read.contains(quarantine) || logs.contains(quarantine)) {
      return fail(fmt::format("{} is the quarantine topic of {} and is also read by this consumer, so a failed record "
                              "would loop; name another quarantine topic, or do not consume it here",
                              quarantine, topic),
                  Error::Kind::usage);
    }
    if (logs.contains(topic)) {
      return fail(
          fmt::format("{} is this group's own retry log, so a failed record would loop; do not name it as a topic",
                      topic),
          Error::Kind::usage);
    }
  }
  return {};
}

Result<broker::TopicInfo> prepare_quarantine(broker::Cluster& cluster, const Options& options,
                                             const broker::TopicInfo& source) {
  LAZARET_ASSIGN(auto quarantine, cluster.ensure_topic(own_topics(cluster, options, source).quarantine));
  LAZARET_ASSIGN(const auto settings, cluster.settings(quarantine.name));
  LAZARET_TRY(check_quarantine(quarantine.name, settings, options.log));
  return quarantine;
}

Result<std::vector<TopicSet>> prepare_topics(broker::Cluster& cluster, const Options& options) {
  // Nothing is created until every name has proved right, so that a typing mistake leaves no topics behind.
  std::vector<broker::TopicInfo> sources;
  for (const std::string& name : options.topics) {
    LAZARET_ASSIGN(auto source, cluster.topic(name));
    const auto partitions = partitions_of(source);
    LAZARET_ASSIGN(const auto commits, cluster.committed(options.group, partitions));
    if (!options.start && std::ranges::none_of(commits, [](const auto& commit) { return commit.has_value(); })) {
      LAZARET_ASSIGN(const auto ranges, cluster.offsets(partitions));
      std::int64_t records = 0;
      for (const auto& range : ranges) records += range.end - range.begin;
      if (records > 0) {
        return fail(
            fmt::format("group {} has never committed on {}, which holds {} records. Check the group's name; if "
                        "it is new, set start to earliest or latest (--start)",
                        options.group, name, records),
            Error::Kind::usage);
      }
    }
    sources.push_back(std::move(source));
  }
  std::vector<TopicSet> sets;
  for (const auto& source : sources) {
    LAZARET_ASSIGN(auto set, prepare_topic(cluster, options, source));
    sets.push_back(std::move(set));
  }
  return sets;
}

}  // namespace lazaret::kafka
