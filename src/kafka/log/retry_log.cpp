// How records enter the retry log and leave it.

#include "kafka/log/retry_log.hpp"

#include <cassert>

namespace lazaret::kafka {

RetryLog::RetryLog(PartitionParts& parts, Partition& partition, std::int64_t replay_from)
    : parts_(parts),
      partition_(partition),
      settling_(parts.shared, parts.outbox, parts.ledger, waiting_, parts.assignment.offset),
      replay_start_(replay_from),
      alarms_(parts.shared.options.retry.delays.size() + 1) {
  start_replay();
}

RetryLog::~RetryLog() { parts_.shared.unwritten_bytes -= follower_bytes_; }

/// The record's bytes, copied if they are the client's, with its present history.
std::shared_ptr<Entry> RetryLog::entry_of(Held& held) const {
  std::shared_ptr<Entry> entry = held.entry;
  if (!entry) {
    const Record& record = held.record;
    const std::string& topic_id = parts_.assignment.topic_id;
    entry = std::make_shared<Entry>(Entry{.key = {.topic_id = topic_id, .offset = record.offset},
                                          .envelope = {.message = record.message(),
                                                       .origin = {.topic = std::string(record.topic),
                                                                  .partition = record.partition,
                                                                  .offset = record.offset,
                                                                  .timestamp = record.timestamp(),
                                                                  .topic_id = topic_id}}});
  }
  if (held.history) entry->envelope.history = *held.history;
  entry->envelope.group = parts_.shared.options.group;
  entry->envelope.decoder = parts_.shared.settings.traits.decoder;
  return entry;
}

void RetryLog::keep(Held& held, Time due) {
  Waiter* known = waiting_.find(held.id);
  // A former owner's late entry for this record, or an entry that was recalled while it ran, has been settled since.
  if (known != nullptr && known->finished) {
    if (!held.entry) settling_.done(held);
    return;
  }
  Waiter& waiter = known != nullptr ? *known : waiting_.add(held.id, held.lane);
  Unwritten& unwritten = unwritten_[held.id];
  if (unwritten.entry && unwritten.ticket == 0) count_follower(*unwritten.entry, false);
  if (!held.entry) unwritten.slot = &held;

  const auto entry = entry_of(held);
  entry->due = waiter.due = due;
  waiter.waits = entry->envelope.history.waits;
  if (unwritten.ticket != 0) {
    *unwritten.entry = *entry;
    parts_.outbox.amend(unwritten.ticket);
  } else if (unwritten.entry = entry; held.history || waiter.in_log) {
    write(waiter, unwritten);
  } else {
    count_follower(*entry, true);
    followers_.push_back(held.id);
  }

  if (waiting_.head(held.lane) == &waiter) {
    waiting_.recall(held.lane);
    parts_.search.unname(held.lane);
    wake_head(held.lane);
  } else if (waiter.next != nullptr) {
    wake_head(held.lane);  // Putting it in the middle may have recalled the chain.
  }
  if (follower_bytes_ * parts_.shared.partitions > parts_.shared.unwritten_limit() / 2) write_followers();
}

void RetryLog::write_followers() {
  if (!parts_.shared.keeps(Rule::followers_go_to_the_log)) return;
  for (const RecordId id : std::exchange(followers_, {})) {
    const auto unwritten = unwritten_.find(id);
    if (unwritten == unwritten_.end() || unwritten->second.ticket != 0) continue;
    count_follower(*unwritten->second.entry, false);
    write(*waiting_.find(id), unwritten->second);
  }
}

void RetryLog::count_follower(const Entry& entry, bool added) {
  const std::size_t bytes = bytes_of(entry);
  for (std::size_t* count : {&follower_bytes_, &parts_.shared.unwritten_bytes}) {
    *count = added ? *count + bytes : *count - bytes;
  }
}

void RetryLog::write(Waiter& waiter, Unwritten& unwritten) {
  waiter.in_log = true;
  parts_.shared.cache.erase(cache_key(waiter.id));
  unwritten.ticket = parts_.outbox.write(unwritten.entry, Write::To::retry_log,
                                         [this, id = waiter.id](auto offset) { on_stored(id, offset); });
}

void RetryLog::on_stored(RecordId id, std::optional<std::int64_t> offset) {
  const auto found = unwritten_.find(id);
  Unwritten unwritten = std::move(found->second);
  unwritten_.erase(found);
  Waiter& waiter = *waiting_.find(id);
  if (offset) {
    waiter.log_offset = std::max(waiter.log_offset, *offset);
    if (unwritten.slot != nullptr) parts_.ledger.remove(*std::exchange(unwritten.slot, nullptr));
  }
  if (waiter.finished) return settling_.resume(waiter.lane, id, unwritten.slot);
  if (is_worth_caching(waiter)) parts_.shared.cache.put(cache_key(id), std::move(unwritten.entry));
}

/// Takes a finished entry out of its chain, and has it settled if the log may hold it.
/// If the log never did, returns the record's slot, which is then the caller's to clear.
Held* RetryLog::retire(Held& held, Tombstone::Outcome outcome) {
  Waiter& waiter = *waiting_.find(held.id);
  assert(waiting_.head(held.lane) == &waiter);
  waiting_.finish(waiter);
  parts_.shared.cache.erase(cache_key(held.id));
  if (waiting_.on_loan(held.lane) == 0) wake_head(held.lane);

  const auto unwritten = unwritten_.find(held.id);
  if (!waiter.in_log) {
    Held* slot = unwritten->second.slot;
    count_follower(*unwritten->second.entry, false);
    unwritten_.erase(unwritten);
    waiting_.forget(waiter);
    return slot;
  }
  if (unwritten != unwritten_.end()) {
    // A follower that a former owner's late entry has put in the log is sent like any other, so that one path ends it.
    if (unwritten->second.ticket == 0) {
      count_follower(*unwritten->second.entry, false);
      write(waiter, unwritten->second);
    }
    parts_.outbox.withdraw(unwritten->second.ticket);
    settling_.suspend(held.id);
  }
  if (outcome == Tombstone::Outcome::quarantined) settling_.suspend(held.id);
  settling_.add(held.lane, {.id = held.id, .tombstone = Tombstone{.key = held.entry->key, .outcome = outcome}});
  return nullptr;
}

void RetryLog::entry_done(Held& held) {
  if (Held* slot = retire(held, Tombstone::Outcome::handled)) settling_.done(*slot);
}

void RetryLog::quarantine(Held& held, std::string why) {
  Held* slot = held.entry ? retire(held, Tombstone::Outcome::quarantined) : &held;
  auto entry = entry_of(held);
  entry->envelope.why = std::move(why);
  parts_.outbox.write(std::move(entry), Write::To::quarantine,
                      [this, slot, lane = held.lane, id = held.id](auto /*offset*/) {
                        ++parts_.shared.quarantined;
                        slot != nullptr ? parts_.ledger.remove(*slot) : settling_.resume(lane, id);
                      });
}

}  // namespace lazaret::kafka
