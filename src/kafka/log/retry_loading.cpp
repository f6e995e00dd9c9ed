// Which entries keep their bytes in memory, and how the others get them back from the log.

#include <fmt/format.h>

#include "kafka/log/retry_log.hpp"

namespace lazaret::kafka {

using namespace std::chrono_literals;

/// A full cache takes no more. Pushing out its oldest would lose just those that are due first.
bool RetryLog::is_worth_caching(const Waiter& waiter) const {
  constexpr Duration kCacheAhead = 15s;
  const Shared& shared = parts_.shared;
  const Waiter& head = *waiting_.head(waiter.lane);
  if (shared.cache.bytes() < shared.early_cache_limit()) return head.due <= shared.now + kCacheAhead;
  return shared.cache.bytes() < shared.cache_limit() && head.due <= shared.now &&
         (&head == &waiter || waiting_.on_loan(waiter.lane) > 0 || bytes_in_memory(head.id));
}

/// Returns when to try again.
Time RetryLog::start_load(bool held_up) {
  Shared& shared = parts_.shared;
  // While lending is held up, what was loaded before still waits, and only another level could use more.
  const Time ready = std::max(sweep_.ready_at(shared.partitions), held_up ? loaded_at_ + 100ms : Time{});
  if (shared.now < ready) return ready;
  if (!held_up) shared.cache.trim(shared.early_cache_limit());
  loaded_at_ = shared.now;
  shared.client.load(parts_.assignment.id, sweep_.begin_load(shared.now, shared.partitions));
  return Time::max();
}

bool RetryLog::on_loaded(const Record& record) {
  constexpr std::size_t kHeaderBytes = 600;
  const Shared& shared = parts_.shared;
  const bool kept = keep_loaded(record, sweep_.arrive(record.offset));
  const std::size_t share = shared.cache.bytes() < shared.cache_limit() ? shared.cache_limit() / 2 : 0;
  return sweep_.count(record.value.value_or("").size() + kHeaderBytes, kept, share);
}

bool RetryLog::keep_loaded(const Record& record, bool wanted) {
  Shared& shared = parts_.shared;
  const Waiter* waiter = record.value ? waiter_of(record) : nullptr;
  if (waiter == nullptr || waiter->finished) return false;
  // It is lent before the cache is next trimmed, so even an entry that is larger than the cache gets its turn.
  if (wanted) wake(waiter->lane, Time{});
  if (record.offset < waiter->log_offset || bytes_in_memory(waiter->id)) return false;
  if (!wanted && !is_worth_caching(*waiter)) return false;
  auto decoded = decode(record.message());
  auto* entry = decoded ? std::get_if<Entry>(&*decoded) : nullptr;
  if (entry == nullptr) return false;
  // What is due anyway goes out in the order of the log, so that a backlog is read once.
  if (!wanted && waiter->due <= shared.now && waiting_.next_to_lend(waiter->lane) == waiter) wake(waiter->lane, Time{});
  shared.cache.put(cache_key(waiter->id), std::make_shared<Entry>(std::move(*entry)));
  return true;
}

void RetryLog::on_load_ended(std::int64_t until, std::int64_t log_end) {
  const Time now = parts_.shared.now;
  for (const Sweep::Want& missing : sweep_.end_load(until)) {
    Waiter* waiter = waiting_.find(missing.id);
    if (waiter == nullptr || waiter->finished) continue;
    if (bytes_in_memory(waiter->id) || waiter->log_offset != missing.offset || read_to_ < log_end) {
      // Compaction took it, because there is a newer entry or a tombstone.
      wake(waiter->lane, now + 10ms);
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
  next_due_ = now;
}

}  // namespace lazaret::kafka
