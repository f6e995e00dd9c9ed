#include "kafka/log/waiting.hpp"

#include <algorithm>

namespace lazaret::kafka {

Waiter* Waiting::head(core::Lane lane) const {
  const auto chain = chains_.find(lane);
  return chain == chains_.end() ? nullptr : chain->second.head;
}

Waiter& Waiting::add(RecordId id, core::Lane lane) {
  Waiter& waiter = waiters_[id] = {.id = id, .lane = lane};
  ++size_;
  Chain& chain = chains_[lane];
  // Entries that are no source records have no place in offset order, and keep the order in which they came.
  const bool goes_last = chain.tail != nullptr && (id < 0 || (chain.tail->id >= 0 && chain.tail->id < id));
  Waiter** link = goes_last ? &chain.tail->next : &chain.head;
  const auto loan = loans_.find(lane);
  const Waiter* last_lent = goes_last || loan == loans_.end() ? nullptr : loan->second.last;
  for (; *link != nullptr && (*link)->id < id; link = &(*link)->next) {
    if (*link == last_lent) last_lent = nullptr;
  }
  if (last_lent != nullptr) recall(lane);
  waiter.next = std::exchange(*link, &waiter);
  if (waiter.next == nullptr) chain.tail = &waiter;
  return waiter;
}

void Waiting::finish(Waiter& waiter) {
  constexpr std::uint32_t kMaxWindow = 1024;
  const auto found = chains_.find(waiter.lane);
  Chain& chain = found->second;
  Waiter* before = nullptr;
  for (Waiter* each = chain.head; each != &waiter; each = each->next) before = each;
  (before == nullptr ? chain.head : before->next) = waiter.next;
  if (chain.tail == &waiter) chain.tail = before;
  waiter.finished = true;
  --size_;

  const auto loan = loans_.find(waiter.lane);
  if (chain.head == nullptr) chains_.erase(found);
  if (loan == loans_.end()) return;
  if (before != nullptr || loan->second.out == 0 || waiter.next == nullptr) return recall(waiter.lane);
  if (--loan->second.out == 0) loan->second.last = nullptr;
  loan->second.window = std::min(loan->second.window + 3, kMaxWindow);
}

Waiter* Waiting::next_to_lend(core::Lane lane) const {
  const auto loan = loans_.find(lane);
  if (loan == loans_.end() || loan->second.last == nullptr) return head(lane);
  return loan->second.out < loan->second.window ? loan->second.last->next : nullptr;
}

std::uint32_t Waiting::lent(const Waiter& waiter) {
  const auto [found, is_new] = loans_.try_emplace(waiter.lane);
  Loan& loan = found->second;
  if (is_new) loan.generation = ++generation_;
  loan.last = find(waiter.id);
  ++loan.out;
  return loan.generation;
}

bool Waiting::is_current(core::Lane lane, std::uint32_t generation) const {
  const auto loan = loans_.find(lane);
  return loan != loans_.end() && loan->second.generation == generation;
}

std::size_t Waiting::on_loan(core::Lane lane) const {
  const auto loan = loans_.find(lane);
  return loan == loans_.end() ? 0 : loan->second.out;
}

void Waiting::seen(Waiter& waiter, std::int64_t log_offset) {
  if (log_offset < waiter.log_offset) return;
  waiter.log_offset = log_offset;
  sightings_.push_back({.log_offset = log_offset, .id = waiter.id});
  // One entry that waits for long keeps all that were settled after it in the queue.
  if (sightings_.size() > (2 * waiters_.size()) + 1024) {
    std::erase_if(sightings_, [&](const Sighting& sighting) { return is_stale(sighting); });
  }
}

std::optional<std::int64_t> Waiting::oldest_seen() {
  while (!sightings_.empty() && is_stale(sightings_.front())) sightings_.pop_front();
  return sightings_.empty() ? std::nullopt : std::optional(sightings_.front().log_offset);
}

bool Waiting::is_stale(const Sighting& sighting) const {
  const auto found = waiters_.find(sighting.id);
  return found == waiters_.end() || found->second.log_offset != sighting.log_offset;
}

}  // namespace lazaret::kafka
