#include "cases/collect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <ranges>
#include <set>

#include "cases/direct.hpp"
#include "cases/intake.hpp"
#include "cases/outcomes.hpp"
#include "cases/ownership.hpp"

namespace lazaret::cases {
namespace {

/// Ids and keys fall all over their indexes, so a commit rewrites most of them however few cases it holds.
constexpr std::size_t kCollectBatchBytes = std::size_t{64} << 20U;

/// From this size on, a batch goes to the store as soon as that is idle.
constexpr std::size_t kLeastBatchBytes = std::size_t{4} << 20U;

/// Reads one topic up to its present end, and stores each batch while it reads the next.
class Collector {
 public:
  Collector(const Desk& desk, const Source& source, Labeller labeller)
      : desk_(desk), source_(source), opener_(source, std::move(labeller)), result_{.topic = source.topic} {}

  Result<Collected> run(const broker::TopicInfo& topic) {
    const auto partitions = broker::partitions_of(topic);
    if (topic.id.empty()) LAZARET_TRY(forget_predecessor(partitions));
    LAZARET_ASSIGN(const auto ranges, unread(partitions));
    std::uint64_t total = 0;
    for (const auto& range : ranges) total += range.end - range.begin;
    std::uint64_t done = 0;
    const auto label = "collecting " + topic.name;
    for (const auto& [partition, range] : std::views::zip(partitions, ranges)) {
      if (range.begin == range.end) continue;
      Result<> stored;
      LAZARET_TRY(desk_.cluster->read(partition, range, [&](broker::StoredRecord&& record) {
        opener_.add(partition.partition, std::move(record));
        desk_.progress(label, ++done, total);
        if (is_batch_due()) stored = hand_over();
        return stored.has_value();
      }));
      LAZARET_TRY(stored);
      opener_.reach(partition.partition, range.end);
    }
    if (!opener_.batch().positions.empty()) LAZARET_TRY(hand_over());
    if (storing_.valid()) LAZARET_TRY(storing_.get());
    LAZARET_TRY(note_origins());
    LAZARET_TRY(note_growth(desk_, "cases", intake_.added));
    LAZARET_TRY(note_growth(desk_, "bodies", intake_.added));
    result_.added = intake_.added;
    result_.reopened = intake_.reopened;
    result_.repeats = intake_.repeats;
    return result_;
  }

 private:
  /// Where topics have no ids, one that was deleted and created again shows by having lost the collector's commits.
  /// Reading a partition again costs only time.
  Result<> forget_predecessor(std::span<const broker::TopicPartition> partitions) {
    const auto commits = desk_.cluster->committed(kCollectorGroup, partitions);
    if (!commits || !source_.owner.empty()) return {};
    for (const auto& [where, commit] : std::views::zip(partitions, *commits)) {
      if (commit && !commit->metadata.empty()) continue;
      LAZARET_TRY(
          desk_.db().run("DELETE FROM positions WHERE source = $1 AND part = $2", {source_.id, where.partition}));
    }
    return {};
  }

  Result<std::vector<broker::OffsetRange>> unread(std::span<const broker::TopicPartition> partitions) {
    // Read before the ends are, so that another collector cannot have passed them.
    std::map<std::int64_t, std::int64_t> positions;
    LAZARET_TRY(desk_.db().run("SELECT part, next_offset FROM positions WHERE source = $1", {source_.id},
                               [&](const sql::Row& row) { positions[row.integer(0)] = row.integer(1); }));
    LAZARET_ASSIGN(auto ranges, desk_.cluster->offsets(partitions));
    for (auto [where, range] : std::views::zip(partitions, ranges)) {
      const std::int32_t partition = where.partition;
      const auto known = positions.find(partition);
      if (known != positions.end() && known->second > range.end) {
        // The log was cut back, so offsets that we have read may hold other records now.
        LAZARET_TRY(desk_.db().run("DELETE FROM positions WHERE source = $1 AND part = $2", {source_.id, partition}));
      } else if (known != positions.end()) {
        result_.expired += std::max<std::int64_t>(range.begin - known->second, 0);
        range.begin = std::max(range.begin, known->second);
      }
      if (known == positions.end() || known->second != range.begin) opener_.reach(partition, range.begin);
    }
    if (result_.expired == 0) return ranges;
    const auto loss =
        fmt::format("{} offsets of {} were deleted before they were collected", result_.expired, source_.topic);
    desk_.log(LogLevel::warning, loss + "; lengthen its retention, or collect more often");
    LAZARET_TRY(record_intent(desk_, "expired", result_.expired, loss));
    return ranges;
  }

  [[nodiscard]] bool is_batch_due() const {
    const std::size_t bytes = opener_.batch().bytes;
    if (bytes < kLeastBatchBytes) return false;
    return bytes >= kCollectBatchBytes || !storing_.valid() ||
           storing_.wait_for(Duration::zero()) == std::future_status::ready;
  }

  Result<> hand_over() {
    if (storing_.valid()) LAZARET_TRY(storing_.get());
    for (const Letter& letter : opener_.batch().letters) origins_.insert(letter.head.origin_topic);

    storing_ = std::async(std::launch::async, [this, batch = opener_.take()]() mutable {
      return store_batch(desk_, source_, std::move(batch), intake_);
    });
    return {};
  }

  /// So that a dry run can tell that a topic has gained partitions since. We may have no right to look.
  Result<> note_origins() {
    constexpr std::size_t kMostOrigins = 100;
    origins_.erase("");
    if (origins_.size() > kMostOrigins) return {};
    for (const auto& name : origins_) {
      const auto topic = desk_.cluster->topic(name);
      if (!topic) continue;
      LAZARET_TRY(
          desk_.db().run("INSERT INTO origins (source, topic, partitions) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                         {source_.id, name, topic->partitions}));
    }
    return {};
  }

  const Desk& desk_;
  const Source& source_;
  LetterOpener opener_;
  Collected result_;
  Intake intake_;
  std::set<std::string> origins_;

  std::future<Result<>> storing_;  ///< While it is valid, the database is its thread's. Last, so that it ends first.
};

Result<Source> prepare_source(const Desk& desk, const broker::TopicInfo& topic, const CollectRequest& request) {
  Source source{.cluster = desk.cluster->id(), .topic = topic.name, .topic_id = topic.id};
  LAZARET_ASSIGN(auto known, sql::select<Source>(desk.db(), "sources WHERE cluster = $1 AND topic = $2",
                                                 {source.cluster, source.topic}));
  if (!known.empty() && known.front().topic_id == topic.id) {
    source = std::move(known.front());
  } else {
    // New, or deleted and created again: either way it is read from its beginning.
    LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
      LAZARET_ASSIGN(source, remember_source(desk, source));
      if (source.topic_id == topic.id) return {};
      LAZARET_TRY(desk.db().run("DELETE FROM positions WHERE source = $1", {source.id}));
      LAZARET_TRY(desk.db().run("UPDATE sources SET topic_id = $2 WHERE id = $1", {source.id, topic.id}));
      return {};
    }));
  }
  bool changed = false;
  for (const auto& [given, rule] : {std::pair(&request.business_key, &source.business_key),
                                    std::pair(&request.producer_header, &source.producer_header),
                                    std::pair(&request.version_header, &source.version_header)}) {
    if (*given && std::exchange(*rule, **given) != **given) changed = true;
  }
  if (changed) LAZARET_TRY(change_rules(desk, source));
  return source;
}

Result<Collected> collect_topic(const Desk& desk, const broker::TopicInfo& topic, const CollectRequest& request) {
  LAZARET_ASSIGN(const auto source, prepare_source(desk, topic, request));
  LAZARET_ASSIGN(auto labeller, Labeller::of(source));
  LAZARET_ASSIGN(auto collected, Collector(desk, source, std::move(labeller)).run(topic));
  auto owner = assert_ownership(desk, source);
  if (!owner && owner.error().kind == Error::Kind::denied) {
    desk.log(LogLevel::warning,
             fmt::format("the cases of {} can be read and not changed: {}", topic.name, owner.error().message));
    owner = "not known, for want of a right on group lazaret-cases";
    LAZARET_TRY(desk.db().run("UPDATE sources SET owner = $1 WHERE id = $2", {*owner, source.id}));
  } else if (owner && !owner->empty()) {
    desk.log(LogLevel::warning,
             fmt::format("{} is owned by another case store, whose fixes and redrives do not show here: {}", topic.name,
                         *owner));
  }
  LAZARET_ASSIGN(collected.owner, std::move(owner));
  return collected;
}

}  // namespace

Result<std::vector<Collected>> collect(const Desk& desk, const CollectRequest& request) {
  LAZARET_TRY(need_cluster(desk, "collecting"));
  std::vector<std::string> names = request.topics;
  if (names.empty()) {
    LAZARET_ASSIGN(const auto sources,
                   sql::select<Source>(desk.db(), "sources WHERE cluster = $1 ORDER BY id", {desk.cluster->id()}));
    for (const Source& source : sources) names.push_back(source.topic);
  }
  // Receipts first: a consumer writes its dead letter before its receipt, so every failure then has its letter.
  LAZARET_TRY(read_receipts(desk));
  std::vector<Collected> all;
  for (const auto& name : names) {
    if (is_direct(name)) continue;
    const auto topic = desk.cluster->topic(name);
    if (!topic && request.topics.empty() && topic.error().kind != Error::Kind::failed) {
      desk.log(LogLevel::warning, topic.error().message + ". The store still has its cases");
      continue;
    }
    if (!topic) return std::unexpected(topic.error());
    LAZARET_ASSIGN(all.emplace_back(), collect_topic(desk, *topic, request));
  }
  return all;
}

}  // namespace lazaret::cases
