// How an owner reads its retry log: first what former owners left, then whatever anybody else writes.

#include <fmt/format.h>

#include "kafka/log/retry_log.hpp"

namespace lazaret::kafka {

void RetryLog::start_replay() {
  const Assignment& assignment = parts_.assignment;
  if (replay_start_ > assignment.log_end) {
    parts_.shared.notices.say(
        LogLevel::error,
        fmt::format("{}[{}] ends before the offset that the group's commit names, so it was deleted or truncated. "
                    "Records that waited in it are gone: reconcile {} against what was handled",
                    retry_topic(parts_.topic, parts_.shared.options.group), assignment.id.partition, parts_.topic));
    replay_start_ = 0;
  }
  waiting_ = {};
  covered_.clear();
  read_to_ = replay_start_;
  replay_began_ = parts_.shared.now;
  parts_.shared.client.follow(assignment.id, replay_start_);
  if (read_to_ >= assignment.log_end) end_replay();
}

void RetryLog::on_passed(std::int64_t offset) {
  read_to_ = std::max(read_to_, offset);
  if (replayed_ || read_to_ < parts_.assignment.log_end) return;
  // A tombstone that was compacted away during the replay leaves the entry before it looking alive.
  const Duration took = parts_.shared.now - replay_began_;
  if (took < parts_.assignment.tombstone_retention / 2 || !parts_.shared.keeps(Rule::replays_outrun_compaction)) {
    return end_replay();
  }
  parts_.shared.notices.say(LogLevel::warning,
                            fmt::format("replaying the retry log of {}[{}] took {}, which is too near its "
                                        "delete.retention.ms, so it starts again",
                                        parts_.topic, parts_.assignment.id.partition, core::spoken(took)));
  start_replay();
}

void RetryLog::end_replay() {
  replayed_ = true;
  for (const Waiter* waiter : std::exchange(covered_, {})) {
    settling_.add(waiter->lane,
                  {.id = waiter->id, .tombstone = Tombstone{.key = {parts_.assignment.topic_id, waiter->id}}});
  }
  waiting_.each_head([&](Waiter& head) {
    if (parts_.search.doubts_entries() && head.due <= parts_.shared.now) {
      for (Waiter* each = &head; each != nullptr; each = each->next) each->doubted = true;
    }
    wake_head(head.lane);
  });
}

std::int64_t RetryLog::replay_from() { return replayed_ ? waiting_.oldest_seen().value_or(read_to_) : replay_start_; }

RecordId RetryLog::id_of(const EntryKey& key) const { return key.id_in(parts_.assignment.topic_id); }

/// The waiting record that a log record is about, if it is known.
Waiter* RetryLog::waiter_of(const Record& record) {
  const auto key = entry_key(record.key.value_or(""));
  return key ? waiting_.find(id_of(*key)) : nullptr;
}

void RetryLog::on_record(const Record& record) {
  if (record.offset < read_to_ || parts_.shared.error) return;
  // Most of what an owner reads it has just written, and the key tells so without the cost of reading headers.
  Waiter* waiter = waiter_of(record);
  if (waiter != nullptr && record.value && waiter->log_offset == record.offset) {
    waiting_.seen(*waiter, record.offset);
  } else if (record.value || !replayed_ ||
             (waiter != nullptr ? !waiter->finished : is_nudge(record.key.value_or("")))) {
    read_whole(record, waiter);
  }
  if (!parts_.shared.error) on_passed(record.offset + 1);
}

void RetryLog::read_whole(const Record& record, Waiter* waiter) {
  Shared& shared = parts_.shared;
  Message message = record.message();
  if (writer_of(message) == parts_.writer) {
    if (waiter != nullptr && record.value) waiting_.seen(*waiter, record.offset);
    return;
  }
  auto decoded = decode(std::move(message));
  if (decoded) return std::visit([&](auto& kind) { apply(record.offset, std::move(kind)); }, *decoded);
  auto problem =
      fmt::format("cannot use offset {} of {}[{}]: {}", record.offset, retry_topic(parts_.topic, shared.options.group),
                  parts_.assignment.id.partition, decoded.error().message);
  if (decoded.error().kind == Error::Kind::not_found) {
    shared.notices.repeated(LogLevel::warning, "not an entry", shared.now, [&] { return problem; });
  } else {
    shared.error = Error{.message = std::move(problem)};  // It may be a waiting record, so nothing may pass it.
  }
}

void RetryLog::apply(std::int64_t offset, Entry entry) {
  if (replayed_ && !parts_.shared.keeps(Rule::foreign_entries_count)) return;
  const RecordId id = id_of(entry.key);
  const format::Envelope& envelope = entry.envelope;
  Waiter* waiter = waiting_.find(id);
  if (waiter == nullptr) {
    waiter = &waiting_.add(id, parts_.lanes.of(envelope.message.key, envelope.origin.offset));
    waiter->foreign = true;
  }
  const bool ours_is_newer = offset < waiter->log_offset || unwritten_.contains(id);
  waiter->in_log = true;
  waiting_.seen(*waiter, offset);
  if (waiter->finished || ours_is_newer) return;

  // If the writer's clock was ahead of ours, the record still waits no longer than it was meant to.
  const Time written = std::max(envelope.history.last_failure, envelope.written_at);
  waiter->due = entry.due - std::max(written - parts_.shared.now, Duration::zero());
  waiter->waits = envelope.history.waits;
  parts_.shared.cache.erase(cache_key(id));
  if (is_worth_caching(*waiter)) parts_.shared.cache.put(cache_key(id), std::make_shared<Entry>(std::move(entry)));
  if (replayed_ && waiting_.next_to_lend(waiter->lane) != nullptr) wake_head(waiter->lane);
}

void RetryLog::apply(std::int64_t offset, const Tombstone& tombstone) {
  const RecordId id = id_of(tombstone.key);
  Waiter* waiter = waiting_.find(id);
  if (waiter != nullptr && !waiter->finished && waiter->log_offset < offset && !unwritten_.contains(id))
    remove(*waiter);
  if (replayed_ || !tombstone.lane) return;
  const RecordId settled_until = std::min(id, parts_.assignment.offset);
  for (Waiter* next = waiting_.head(*tombstone.lane); next != nullptr && next->id < settled_until;) {
    Waiter& covered = *std::exchange(next, next->next);
    if (covered.id < 0) continue;  // A redriven entry is settled by its own tombstone alone.
    waiting_.finish(covered);
    covered_.push_back(&covered);
  }
}

void RetryLog::apply(std::int64_t offset, Nudge nudge) {
  Waiter* waiter = waiting_.find(id_of(nudge.key));
  if (waiter == nullptr || waiter->finished || waiter->log_offset > offset) return;
  parts_.shared.notices.repeated(LogLevel::info, "nudge", parts_.shared.now, [&] {
    return fmt::format("{:?} asks to retry {}[{}] offset {} now: {:?}", nudge.person, parts_.topic,
                       parts_.assignment.id.partition, nudge.key.offset, nudge.reason);
  });
  waiter->due = {};
  nudged_by_[waiter->id] = std::move(nudge.person);
  if (replayed_) wake_head(waiter->lane);
}

/// Somebody else has settled it.
void RetryLog::remove(Waiter& waiter) {
  const core::Lane lane = waiter.lane;
  waiting_.recall(lane);
  parts_.search.unname(lane);
  parts_.shared.cache.erase(cache_key(waiter.id));
  nudged_by_.erase(waiter.id);
  waiting_.finish(waiter);
  waiting_.forget(waiter);
  if (replayed_) wake_head(lane);
}

}  // namespace lazaret::kafka
