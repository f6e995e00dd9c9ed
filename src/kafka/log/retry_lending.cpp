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
  const bool room =
      !held_up || to_load_.size() >= kMaxToLoad || parts_.shared.cache.bytes() < parts_.shared.cache_limit() / 2;
  if (!to_load_.empty() && !loading_from_ && room) {
    loading_from_ = to_load_.begin()->first;
    parts_.shared.client.load(parts_.assignment.id, *loading_from_);
  }
}

/// Lends as much of the chain as may run. Returns a time if the chain's whole level has to wait until then.
std::optional<Time> RetryLog::lend_chain(core::Lane lane, broker::Borrower& borrower) {
  const Shared& shared = parts_.shared;
  const Time soon = shared.now + kLookAgain;
  while (Waiter* waiter = waiting_.next_to_lend(lane)) {
    // Earlier records of its lane may be among those that the source has yet to bring.
    const bool early = waiter->foreign && waiter->id >= parts_.low() && shared.keeps(Rule::entries_wait_for_the_source);
    if (waiter->due > shared.now || early) {
      wake(lane, std::max(waiter->due, soon));
      return std::nullopt;
    }
    if (shared.pool.retry_bytes() > shared.retry_limit()) return soon;
    if (is_congested() && !unwritten_.contains(waiter->id)) {
      wake(lane, shared.now + (10 * kLookAgain));
      return std::nullopt;
    }
    if (waiter->doubted && !parts_.search.may_run(waiter->id)) {
      if (!parts_.search.can_name()) return soon;
      for (Waiter* each = waiter; each != nullptr && each->doubted && parts_.search.can_name(); each = each->next) {
        parts_.search.name(each->id, lane);
      }
      wake(lane, soon);
      return std::nullopt;
    }
    auto entry = bytes_in_memory(waiter->id);
    if (!entry) {
      if (to_load_.size() >= kMaxToLoad || waiter->log_offset < 0) return soon;
      to_load_.emplace(waiter->log_offset, waiter->id);
      return std::nullopt;
    }
    if (const auto until = borrower.delay_retry(waiter->waits)) return until;
    lend(*waiter, std::move(entry), borrower);
  }
  return std::nullopt;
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

void RetryLog::on_loaded(std::int64_t offset, Message message) {
  const Waiter* waiter = waiter_of(message);
  if (waiter == nullptr || waiter->finished || offset < waiter->log_offset || bytes_in_memory(waiter->id)) return;
  if (!to_load_.contains(offset) && !is_worth_caching(*waiter)) return;
  auto record = decode(std::move(message));
  if (auto* entry = record ? std::get_if<Entry>(&*record) : nullptr) {
    parts_.shared.cache.put(cache_key(waiter->id), std::make_shared<Entry>(std::move(*entry)));
  }
}

void RetryLog::on_load_ended(std::int64_t until, std::int64_t log_end) {
  if (!loading_from_) return;
  const Time now = parts_.shared.now;
  auto wanted = to_load_.lower_bound(*std::exchange(loading_from_, std::nullopt));
  for (; wanted != to_load_.end() && wanted->first < until; wanted = to_load_.erase(wanted)) {
    Waiter* waiter = waiting_.find(wanted->second);
    if (waiter == nullptr || waiter->finished) continue;
    if (bytes_in_memory(waiter->id) || waiter->log_offset != wanted->first) {
      wake_head(waiter->lane);
    } else if (read_to_ < log_end) {
      // Compaction took it, so a newer entry or a tombstone is on its way.
      wake(waiter->lane, now + (10 * kLookAgain));
    } else {
      parts_.shared.notices.repeated(LogLevel::error, "entry gone", now, [&] {
        return fmt::format(
            "the waiting record {}[{}] offset {} is gone from {}. Check that the topic is only "
            "compacted, and that nobody deletes its records",
            parts_.topic, parts_.assignment.id.partition, waiter->id,
            retry_topic(parts_.topic, parts_.shared.options.group));
      });
      remove(*waiter);
    }
  }
  next_due_ = now;
}

}  // namespace lazaret::kafka
