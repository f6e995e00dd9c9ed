// How a partition's records get from the client to the engine.

#include "kafka/log/partition.hpp"

namespace lazaret::kafka {

void Partition::offer(const Fetched& fetched, broker::Borrower& borrower) {
  if (paused_ || is_leaving()) {
    if (fetched.handle != nullptr) shared_.client.release(fetched.handle);
  } else if (!inbox_.empty() || !take(fetched, borrower)) {
    inbox_.push_back(fetched);
    shared_.inbox_bytes += HeldPool::bytes_of(fetched);
  }
}

/// Returns false if the record cannot be dealt with yet.
bool Partition::take(const Fetched& fetched, broker::Borrower& borrower) {
  const bool is_repeat = fetched.offset < parts_.position;
  // Whatever lies before this offset was never going to be delivered: markers, aborted records, compacted ones.
  if (!is_repeat) parts_.position = fetched.offset;
  if (fetched.handle == nullptr) return true;
  if (!is_repeat) {
    if (!may_run(fetched.offset) || shared_.pool.fresh_bytes() > shared_.fresh_limit()) return false;
    ++parts_.position;
  }
  if (is_repeat || log_.holds(fetched.offset)) {
    shared_.client.release(fetched.handle);
    return true;
  }
  Held& held = shared_.pool.lend(parts_.topic, fetched);
  held.partition = this;
  held.lane = parts_.lanes.of(fetched.key, fetched.offset);
  parts_.ledger.add(held);
  parts_.search.label(held, held.id, shared_.now);
  ++lent_;
  borrower.lend_fresh(held);
  return true;
}

bool Partition::lend(broker::Borrower& borrower) {
  if (is_leaving()) return false;
  if (log_.is_replayed() && parts_.search.is_open()) log_.lend_due(borrower);
  if (paused_ && may_run(parts_.position)) {
    paused_ = false;
    shared_.client.resume(parts_.assignment.id, parts_.position);
  }
  if (inbox_.empty()) return false;
  for (std::size_t appetite = borrower.appetite(); !inbox_.empty(); --appetite) {
    if (appetite == 0) return true;
    if (!take(inbox_.front(), borrower)) break;
    shared_.inbox_bytes -= HeldPool::bytes_of(inbox_.front());
    inbox_.pop_front();
  }
  return false;
}

void Partition::step_aside() {
  if (inbox_.empty() || may_run(parts_.position)) return;
  clear_inbox();
  paused_ = true;
  shared_.client.pause(parts_.assignment.id);
}

void Partition::clear_inbox() {
  for (const Fetched& fetched : std::exchange(inbox_, {})) {
    shared_.inbox_bytes -= HeldPool::bytes_of(fetched);
    if (fetched.handle != nullptr) shared_.client.release(fetched.handle);
  }
}

}  // namespace lazaret::kafka
