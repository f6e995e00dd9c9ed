#include "app/retry_log_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "core/lane.hpp"
#include "core/try.hpp"

namespace lazaret::app {
namespace {

/// Which records of a retry log are still in force.
class LogIndex {
 public:
  explicit LogIndex(const RetryLogPartition& partition)
      : partition_(&partition),
        key_lanes_(Ordering::key, partition.source.topic, partition.source.partition),
        whole_lane_(core::lane_of(Ordering::partition, partition.source.topic, partition.source.partition, {}, 0)) {}

  void apply(std::int64_t position, const kafka::Entry& entry) {
    const core::Lane lane = key_lanes_.of(entry.envelope.message.key, entry.envelope.origin.offset);
    if (live_.insert_or_assign(id_of(entry.key), Live{.position = position, .lane = lane}).second)
      ++lanes_[lane].entries;
  }

  void apply(std::int64_t position, const kafka::Tombstone& tombstone) {
    const auto id = id_of(tombstone.key);
    if (const auto found = live_.find(id); found != live_.end()) {
      if (--lanes_[found->second.lane].entries == 0) lanes_.erase(found->second.lane);
      live_.erase(found);
    }
    if (!tombstone.lane || id < 0) return;
    const Cover cover{.position = position, .below = std::min(id, partition_->committed)};
    if (tombstone.lane == whole_lane_) whole_cover_ = cover;
    if (const auto lane = lanes_.find(*tombstone.lane); lane != lanes_.end()) lane->second.cover = cover;
  }

  void apply(std::int64_t /*position*/, const kafka::Nudge& nudge) {
    if (const auto found = live_.find(id_of(nudge.key)); found != live_.end()) found->second.nudged = true;
  }

  /// Whether this is the newest copy of an entry that waits. Makes a nudged one due.
  bool admit(std::int64_t position, kafka::Entry& entry) const {
    const auto id = id_of(entry.key);
    const auto found = live_.find(id);
    if (found == live_.end() || found->second.position != position) return false;
    const auto settles = [&](const Cover& cover) { return id >= 0 && id < cover.below && position < cover.position; };
    if (found->second.nudged) entry.due = {};
    return !settles(whole_cover_) && !settles(lanes_.at(found->second.lane).cover);
  }

  [[nodiscard]] std::int64_t first_position() const {
    std::int64_t first = partition_->log.end;
    for (const auto& [id, live] : live_) first = std::min(first, live.position);
    return first;
  }

 private:
  struct Live {
    std::int64_t position = 0;
    core::Lane lane = 0;
    bool nudged = false;
  };

  /// A lane's tombstone also settles the entries before it that have lower offsets.
  struct Cover {
    std::int64_t position = 0;
    std::int64_t below = 0;
  };

  struct LaneState {
    std::size_t entries = 0;
    Cover cover{};
  };

  /// The offset of a record of the source; a negative number for a redrive, or a record of an earlier topic.
  std::int64_t id_of(const kafka::EntryKey& key) const { return key.id_in(partition_->topic_id); }

  const RetryLogPartition* partition_;
  core::Lanes key_lanes_;
  core::Lane whole_lane_;
  Cover whole_cover_;
  boost::unordered_flat_map<std::int64_t, Live> live_;
  boost::unordered_flat_map<core::Lane, LaneState, core::LaneHash> lanes_;
};

/// Passes over what Lazaret did not write, as the consumer does, and stops at what it cannot read.
Result<> scan_log(broker::Cluster& cluster, const broker::TopicPartition& log, broker::OffsetRange range,
                  const std::function<bool(std::int64_t, kafka::LogRecord&&)>& each) {
  Result<> outcome;
  LAZARET_TRY(cluster.read(log, range, [&](broker::StoredRecord&& stored) {
    auto record = kafka::decode(std::move(stored.message));
    if (record) return each(stored.offset, *std::move(record));
    if (record.error().kind == Error::Kind::not_found) return true;
    outcome = fail(fmt::format("cannot use offset {} of {}[{}]: {}", stored.offset, log.topic, log.partition,
                               record.error().message));
    return false;
  }));
  return outcome;
}

}  // namespace

Result<> read_waiting_entries(broker::Cluster& cluster, const RetryLogPartition& partition, const Progress& progress,
                              const std::function<bool(kafka::Entry&&)>& each) {
  const broker::TopicPartition log{.topic = kafka::retry_topic(partition.source.topic, partition.group),
                                   .partition = partition.source.partition};
  const auto [begin, end] = partition.log;
  const auto label = fmt::format("reading {}[{}]", log.topic, log.partition);
  LogIndex index(partition);
  LAZARET_TRY(scan_log(cluster, log, partition.log, [&](std::int64_t position, kafka::LogRecord&& record) {
    std::visit([&](const auto& kind) { index.apply(position, kind); }, record);
    progress(label, position + 1 - begin, 2 * (end - begin));
    return true;
  }));
  return scan_log(cluster, log, {.begin = index.first_position(), .end = end},
                  [&](std::int64_t position, kafka::LogRecord&& record) {
                    progress(label, end - begin + position + 1 - begin, 2 * (end - begin));
                    auto* entry = std::get_if<kafka::Entry>(&record);
                    return entry == nullptr || !index.admit(position, *entry) || each(std::move(*entry));
                  });
}

}  // namespace lazaret::app
