#include "testing/topics_model.hpp"

#include <fmt/format.h>

#include <ranges>
#include <set>

#include "core/lane.hpp"
#include "format/fields.hpp"
#include "kafka/log/marks.hpp"

namespace lazaret::testing {
namespace {

/// A simulated redrive's plan is named after its item.
constexpr std::string_view kPlanHeader = "x-redrive-batch";

std::optional<std::size_t> redriven_item(const std::vector<Header>& headers) {
  if (headers.empty() || headers.back().name != kPlanHeader) return std::nullopt;
  return format::number_from<std::size_t>(headers.back().value.value_or(""));
}

}  // namespace

std::size_t PartitionModel::produce(Message message, bool healthy, std::int64_t gap) {
  auto& items = world_.trace.items;
  end_ += gap;
  items.push_back({.topic = world_.options.topics[id_.topic],
                   .partition = id_.partition,
                   .offset = end_,
                   .message = std::move(message),
                   .produced_at = world_.now(),
                   .healthy = healthy});
  return source_[end_++] = items.size() - 1;
}

std::size_t PartitionModel::redrive(std::size_t item, Message fixed) {
  auto& items = world_.trace.items;
  const std::string plan = std::to_string(items.size());
  fixed.headers.push_back({.name = std::string(kPlanHeader), .value = plan});
  const format::Origin origin{.topic = items[item].topic, .partition = id_.partition, .offset = items[item].offset};
  items.push_back({.topic = origin.topic,
                   .partition = origin.partition,
                   .offset = origin.offset,
                   .message = fixed,
                   .produced_at = world_.now(),
                   .redriven = true,
                   .kept_at = world_.now(),
                   .committed_at = world_.now()});
  const kafka::Entry entry{.key = {.topic_id = std::string(kTopicId), .offset = origin.offset, .plan = plan},
                           .envelope = {.message = std::move(fixed), .origin = origin}};
  log_[log_end_++] = {.message = kafka::encode(entry), .at = world_.now()};
  return items.size() - 1;
}

void PartitionModel::attempted(const kafka::Write& write) {
  if (write.to != kafka::Write::To::quarantine) return;
  if (const auto envelope = format::unseal(write.message)) item_of(*envelope).condemned = true;
}

void PartitionModel::refused_for_size(const kafka::Write& write) {
  if (write.to == kafka::Write::To::retry_log) item_of(write.message).oversized = true;
}

std::int64_t PartitionModel::store(const kafka::Write& write, bool by_owner) {
  if (write.to == kafka::Write::To::retry_log) {
    Trace::Item& item = item_of(write.message);
    item.contested = item.contested || !by_owner;
    if (write.message.value) keep(item);
    log_[log_end_] = {.message = write.message, .at = world_.now()};
    return log_end_++;
  }
  if (auto envelope = assemble(write.message)) {
    Trace::Item& item = item_of(*envelope);
    keep(item);
    item.condemned = true;
    if (!item.quarantined) {
      item.quarantined = {.at = world_.now(),
                          .message = std::move(envelope->message),
                          .failure = envelope->history.failure,
                          .attempts = envelope->history.attempts,
                          .why = envelope->why};
    }
  }
  return 0;
}

std::optional<format::Envelope> PartitionModel::assemble(const Message& stored) {
  const auto part = format::part_of(stored);
  if (!part) return format::unseal(stored).value();
  auto& parts = parts_[part->whole];
  parts[part->index] = stored;
  if (parts.size() < part->count) return std::nullopt;
  const auto in_order = std::views::values(parts);
  return format::join(std::vector(in_order.begin(), in_order.end())).value();
}

void PartitionModel::keep(Trace::Item& item) { item.kept_at = item.kept_at.value_or(world_.now()); }

void PartitionModel::commit(const kafka::OffsetCommit& commit) {
  for (auto each = source_.lower_bound(commit_.offset); each != source_.end() && each->first < commit.offset; ++each) {
    auto& passed = world_.trace.items[each->second].committed_at;
    passed = passed.value_or(world_.now());
  }
  commit_ = commit;
  if (world_.setup.log_commits) {
    world_.options.log(LogLevel::info, fmt::format("the broker stores commit [{}] {} {}", id_.partition, commit.offset,
                                                   commit.metadata));
  }
}

void PartitionModel::compact() {
  std::set<std::optional<std::string>> later_keys;
  std::vector<Message> expired;
  for (auto each = log_.end(); each != log_.begin();) {
    const auto& [message, at] = (--each)->second;
    const bool superseded = !later_keys.insert(message.key).second;
    if (!superseded && (message.value || at + kTombstoneRetention > world_.now())) continue;
    if (!message.value) expired.push_back(message);
    each = log_.erase(each);
  }
  for (const Message& tombstone : expired) lose_cover(tombstone);
}

/// An entry whose own tombstone was lost comes back once the later one that covered it has expired. That takes a
/// partition with no owner for as long as tombstones are kept, and is outside the promise of key order.
void PartitionModel::lose_cover(const Message& tombstone) {
  const Trace::Item& settled = item_of(tombstone);
  const core::Lanes lanes(world_.options.ordering, settled.topic, id_.partition);
  for (const auto& [offset, logged] : log_) {
    Trace::Item& item = item_of(logged.message);
    const bool same_lane = lanes.of(item.message.key, item.offset) == lanes.of(settled.message.key, settled.offset);
    if (logged.message.value && same_lane && item.offset < settled.offset) item.contested = true;
  }
}

kafka::Assignment PartitionModel::assignment() const {
  return {.id = id_,
          .topic_id = std::string(kTopicId),
          .offset = commit_.offset,
          .metadata = commit_.metadata,
          .end = end_,
          .log_end = log_end_,
          .tombstone_retention = kTombstoneRetention};
}

void PartitionModel::note_waiting() {
  const std::int64_t replay_from = kafka::marks_from(commit_.metadata).value().replay_from;
  for (const auto& [offset, logged] : log_) {
    item_of(logged.message).waiting = logged.message.value && offset >= replay_from;
  }
}

std::size_t PartitionModel::item_of(const Record& record) const {
  return redriven_item(record.headers()).value_or(source_.at(record.offset));
}

Trace::Item& PartitionModel::item_of(const Message& in_log) const {
  const kafka::EntryKey key = kafka::entry_key(in_log.key.value_or("")).value();
  return world_.trace.items[format::number_from<std::size_t>(key.plan).value_or(source_.at(key.offset))];
}

Trace::Item& PartitionModel::item_of(const format::Envelope& envelope) const {
  return world_.trace.items[redriven_item(envelope.message.headers).value_or(source_.at(envelope.origin.offset))];
}

}  // namespace lazaret::testing
