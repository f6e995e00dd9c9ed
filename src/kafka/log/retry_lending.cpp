// How entries that are due get back to the engine.

#include "kafka/log/retry_log.hpp"

namespace lazaret::kafka {
namespace {

using namespace std::chrono_literals;

/// When to look again at a chain that waits for memory, for the source or for a commit.
constexpr Duration kLookAgain = 5ms;

/// Among all partitions.
constexpr std::size_t kMaxToLoad = 65'536;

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
    std::optional<Hold> hold;
    while (!alarms.empty() && alarms.top().at <= now && !hold) {
      const Alarm alarm = alarms.top();
      alarms.pop();
      hold = lend_chain(alarm.lane, borrower);
      if (hold) alarms.push(alarm);
    }
    if (hold) next = std::min(next, hold->until);
    held_up = held_up || (hold && !hold->for_loads);
  }
  for (const auto& alarms : alarms_) {
    if (!alarms.empty() && alarms.top().at > now) next = std::min(next, alarms.top().at);
  }
  next_due_ = std::min(next, start_load(held_up));
}

/// Lends as much of the chain as may run. Returns a hold if the chain's whole level has to wait.
std::optional<RetryLog::Hold> RetryLog::lend_chain(core::Lane lane, broker::Borrower& borrower) {
  const Shared& shared = parts_.shared;
  const Time soon = shared.now + kLookAgain;
  while (Waiter* waiter = waiting_.next_to_lend(lane)) {
    if (is_early(*waiter)) {
      wake(lane, std::max(waiter->due, soon));
      return std::nullopt;
    }
    if (shared.pool.retry_bytes() > shared.retry_limit()) return Hold{.until = soon};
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
      if (sweep_.size() * shared.partitions >= kMaxToLoad || waiter->log_offset < 0) {
        return Hold{.until = soon, .for_loads = true};
      }
      sweep_.want(waiter->log_offset, waiter->id);
      return std::nullopt;
    }
    if (const auto until = borrower.delay_retry(waiter->waits)) return Hold{.until = *until};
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

}  // namespace lazaret::kafka
