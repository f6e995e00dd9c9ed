// How entries that are due get back to the engine, with their bytes read from the log if memory does not hold them.

#include <fmt/format.h>

#include "kafka/log/retry_log.hpp"

namespace lazaret::kafka {
namespace {

using namespace std::chrono_literals;

/// When to look again at a chain that waits for memory, for the source or for a commit.
constexpr Duration kLookAgain = 5ms;
constexpr Duration kCacheAhead = 15s;
constexpr std::size_t kMaxToLoad = 4096;

}  // namespace

void RetryLog::wake(core::Lane lane, Time at) {
  const Waiter* next = waiting_.next_to_lend(lane);
  if (next == nullptr) return;
  alarms_[std::min<std::size_t>(next->waits, alarms_.size() - 1)].push({.at = at, .lane = lane});
  next_due_ = std::min(next_due_, at);
}

void RetryLog::wake_head(core::Lane lane) {
  if (const Waiter* next = waiting_.next_to_lend(lane)) wake(lane, next->due);
}

void RetryLog::lend_due(broker::Borrower& borrower) {
  const Time now = parts_.shared.now;
  for (std::size_t room = parts_.search.room_for_names(); room > 0 && !unnamed_.empty(); --room, unnamed_.pop_front()) {
    wake_head(unnamed_.front());
  }
  if (now < next_due_) return;
  Time next = Time::max();
  bool held_up = false;
  for (auto& alarms : alarms_) {
    std::optional<Time> until;
    while (!alarms.empty() && alarms.top().at <= now && !until) {
      const Alarm alarm = alarms.top();
      alarms.pop();
      until = lend_chain(alarm.lane, borrower);
      if (until) alarms.push(alarm);
    }
    if (until) next = std::min(next, *until);
    held_up = held_up || until;
  }
  for (const auto& alarms : alarms_) {
    if (!alarms.empty() && alarms.top().at > now) next = std::min(next, alarms.top().at);
  }
  next_due_ = next;

  // What is loaded while lending is held up would only push out what was loaded before.
  const bool needed = !held_up || to_load_.size() >= kMaxToLoad || now >= loaded_at_ + 100ms;
  if (!to_load_.empty() && !is_loading_ && needed) {
    loaded_at_ = now;
    is_loading_ = true;
    loaded_ahead_ = 0;
    loading_ = std::exchange(to_load_, {});
    parts_.shared.client.load(parts_.assignment.id, loading_.begin()->first);
  }
}

/// Lends as much of the chain as may run. Returns a time if the chain's whole level has to wait until then.
std::optional<Time> RetryLog::lend_chain(core::Lane lane, broker::Borrower& borrower) {
  const Shared& shared = parts_.shared;
  const Time soon = shared.now + kLookAgain;
  while (Waiter* waiter = waiting_.next_to_lend(lane)) {
    if (is_early(*waiter)) {
      wake(lane, std::max(waiter->due, soon));
      return std::nullopt;
    }
    if (shared.pool.retry_bytes() > shared.retry_limit()) return soon;
    if (waits_for_writes(*waiter)) {
      wake(lane, shared.now + (2 * kLookAgain));
      return std::nullopt;
    }
    if (waiter->doubted && !parts_.search.may_run(waiter->id)) {
      if (!parts_.search.can_name() && !parts_.search.is_named(waiter->id)) {
        unnamed_.push_back(lane);
        return std::nullopt;
      }
      // Names are few, so none goes to an entry that could not use it yet.
      for (Waiter* each = waiter; each != nullptr && !is_early(*each) && parts_.search.can_name(); each = each->next) {
        if (each->doubted) parts_.search.name(each->id, lane);
      }
      wake(lane, soon);
      return std::nullopt;
    }
    auto entry = bytes_in_memory(waiter->id);
    if (!entry) {
      if (to_load_.size() + loading_.size() >= kMaxToLoad || waiter->log_offset < 0) return soon;
      to_load_.emplace(waiter->log_offset, waiter->id);
      return std::nullopt;
    }
    if (const auto until = borrower.delay_retry(waiter->waits)) return until;
    lend(*waiter, std::move(entry), borrower);
  }
  return std::nullopt;
}

bool RetryLog::is_early(const Waiter& waiter) const {
  // Earlier records of a foreign entry's lane may be among those that the source has yet to bring.
  return waiter.due > parts_.shared.now ||
         (waiter.foreign && waiter.id >= parts_.low() && parts_.shared.keeps(Rule::entries_wait_for_the_source));
}

bool RetryLog::waits_for_writes(const Waiter& waiter) const {
  const auto unwritten = unwritten_.find(waiter.id);
  if (unwritten == unwritten_.end()) return is_congested() && parts_.outbox.may_drain();
  // Its attempts so far must outlive a crash before it makes more. One that the log cannot hold goes on from memory.
  const auto& [entry, slot, ticket] = unwritten->second;
  return entry->envelope.history.attempts > 0 && ticket != 0 && !parts_.outbox.cannot_fit(ticket);
}

std::shared_ptr<Entry> RetryLog::bytes_in_memory(RecordId id) const {
  const auto unwritten = unwritten_.find(id);
  return unwritten != unwritten_.end() ? unwritten->second.entry : parts_.shared.cache.find(cache_key(id));
}

void RetryLog::lend(Waiter& waiter, std::shared_ptr<Entry> entry, broker::Borrower& borrower) {
  if (auto nudge = nudged_by_.extract(waiter.id)) entry->envelope.person = std::move(nudge.mapped());
  Held& held = parts_.shared.pool.lend(parts_.topic, waiter.id, std::move(entry));
  held.partition = &partition_;
  held.lane = waiter.lane;
  held.generation = waiting_.lent(waiter);
  on_loan_.add(held);
  parts_.search.label(held, held.id, parts_.shared.now);
  borrower.lend_retry(held);
}

bool RetryLog::is_worth_caching(const Waiter& waiter) const {
  return waiting_.head(waiter.lane)->due <= parts_.shared.now + kCacheAhead;
}

void RetryLog::on_loaded(const Record& record) {
  Shared& shared = parts_.shared;
  const std::int64_t offset = record.offset;
  const bool wanted = loading_.erase(offset) + to_load_.erase(offset) > 0;
  const Waiter* waiter = waiter_of(record);
  if (waiter == nullptr || !record.value || waiter->finished) return;
  // It is lent before the cache is next trimmed, so even an entry that is larger than the cache gets its turn.
  if (wanted) wake(waiter->lane, Time{});
  if (offset < waiter->log_offset || bytes_in_memory(waiter->id)) return;
  const bool has_room = 2 * loaded_ahead_ * shared.partitions < shared.cache_limit();
  if (!wanted && !(has_room && is_worth_caching(*waiter))) return;
  auto decoded = decode(record.message());
  if (auto* entry = decoded ? std::get_if<Entry>(&*decoded) : nullptr) {
    // What is due anyway goes out in the order of the log, so that a backlog is read once.
    if (!wanted && waiter->due <= shared.now && waiting_.next_to_lend(waiter->lane) == waiter)
      wake(waiter->lane, Time{});
    loaded_ahead_ += wanted ? 0 : bytes_of(*entry);
    shared.cache.put(cache_key(waiter->id), std::make_shared<Entry>(std::move(*entry)));
  }
}

void RetryLog::on_load_ended(std::int64_t until, std::int64_t log_end) {
  const Time now = parts_.shared.now;
  // The load has passed these offsets, and the log has no record at them.
  for (auto missing = loading_.begin(); missing != loading_.end() && missing->first < until;
       missing = loading_.erase(missing)) {
    Waiter* waiter = waiting_.find(missing->second);
    if (waiter == nullptr || waiter->finished) continue;
    if (bytes_in_memory(waiter->id) || waiter->log_offset != missing->first || read_to_ < log_end) {
      // Compaction took it, because there is a newer entry or a tombstone.
      wake(waiter->lane, now + (2 * kLookAgain));
      continue;
    }
    parts_.shared.notices.repeated(LogLevel::error, "entry gone", now, [&] {
      return fmt::format(
          "the waiting record {}[{}] offset {} is gone from {}. Check that the topic is only "
          "compacted, and that nobody deletes its records",
          parts_.topic, parts_.assignment.id.partition, waiter->id,
          retry_topic(parts_.topic, parts_.shared.options.group));
    });
    remove(*waiter);
  }
  to_load_.merge(std::exchange(loading_, {}));
  is_loading_ = false;
  next_due_ = now;
}

}  // namespace lazaret::kafka
