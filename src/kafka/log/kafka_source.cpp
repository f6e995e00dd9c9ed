// The source as the engine uses it.

#include "kafka/log/kafka_source.hpp"

#include <algorithm>

namespace lazaret::kafka {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kFetchBatch = 2048;
constexpr Duration kInboxPatience = 200ms;
constexpr Duration kSoonCommitGap = 50ms;

// NOLINTBEGIN(*-static-cast-downcast): the engine gives back only what this source lent.
Held& held_of(core::Delivery& delivery) { return static_cast<Held&>(delivery); }
const Held& held_of(const core::Delivery& delivery) { return static_cast<const Held&>(delivery); }
// NOLINTEND(*-static-cast-downcast)

}  // namespace

KafkaSource::KafkaSource(const Options& options, SourceSettings settings, GroupClient& client, core::Notices& notices)
    : shared_{.options = options, .settings = std::move(settings), .client = client, .notices = notices},
      fetched_(kFetchBatch) {}

void KafkaSource::poll(broker::Borrower& borrower, Time now) {
  shared_.now = now;
  const std::uint64_t assignments = serial_;
  shared_.flow = borrower.flow();
  more_events_ = shared_.client.poll(*this);
  if (serial_ != assignments) borrower.on_arriving();
  if (std::exchange(newly_leaving_, false)) borrower.on_leaving();
  more_records_ = false;
  for (const auto& [id, partition] : partitions_) more_records_ = partition->lend(borrower) || more_records_;
  fetch(borrower);
}

void KafkaSource::fetch(broker::Borrower& borrower) {
  if (shared_.inbox_bytes > shared_.inbox_limit()) {
    // Most holds last a commit's round trip, which is cheaper to sit out than to fetch again.
    inbox_full_since_ = std::min(inbox_full_since_, shared_.now);
    if (shared_.now - inbox_full_since_ < kInboxPatience) return;
    for (const auto& [id, partition] : partitions_) partition->step_aside();
    if (shared_.inbox_bytes > shared_.inbox_limit()) return;
  }
  inbox_full_since_ = Time::max();
  const std::size_t wanted = std::min(borrower.appetite(), fetched_.size());
  if (stopping_ || shared_.pool.fresh_bytes() > shared_.fresh_limit()) return;

  const std::size_t count = wanted == 0 ? 0 : shared_.client.fetch(std::span(fetched_).first(wanted));
  more_records_ = more_records_ || count == wanted;
  Partition* partition = nullptr;
  for (std::size_t i = 0; i < count; ++i) {
    const Fetched& fetched = fetched_[i];
    if (i == 0 || fetched.from != fetched_[i - 1].from) partition = find(fetched.from);
    if (partition != nullptr) {
      partition->offer(fetched, borrower);
    } else if (fetched.handle != nullptr) {
      shared_.client.release(fetched.handle);
    }
  }
}

Time KafkaSource::flush(Time now) {
  shared_.now = now;
  shared_.cache.trim(shared_.cache_limit());
  Time next = more_events_ || newly_leaving_ ? now : Time::max();
  if (inbox_full_since_ > now - kInboxPatience && inbox_full_since_ != Time::max()) {
    next = std::min(next, inbox_full_since_ + kInboxPatience);
  }

  bool leaving = false;
  shared_.any_waiting = false;
  for (auto each = partitions_.begin(); each != partitions_.end();) {
    Partition& partition = *each->second;
    if (partition.can_go()) {
      each = partitions_.erase(each);
      continue;
    }
    leaving = leaving || partition.is_leaving();
    shared_.any_waiting = shared_.any_waiting || partition.log().size() > 0;
    next = std::min(next, partition.tick());
    ++each;
  }
  if (revoking_ && !leaving) {
    revoking_ = false;
    shared_.client.revoked();
  }
  return std::min({next, commit(), now + (leaving ? 100ms : 1000ms)});
}

/// One request carries every partition that has news, whichever of them asked for it.
Time KafkaSource::commit() {
  const Time now = shared_.now;
  if (!committing_.empty() || partitions_.empty()) return Time::max();
  Time due = next_periodic_commit_;
  for (const auto& [id, partition] : partitions_) {
    const auto urge = partition->commit_urge();
    if (urge != Partition::Urge::none)
      due = std::min(due, urge == Partition::Urge::now ? now : last_commit_ + kSoonCommitGap);
  }
  due = std::max(due, commit_backoff_until_);
  if (now < due) return due;

  const bool periodic = now >= next_periodic_commit_;
  if (periodic) next_periodic_commit_ = now + shared_.options.commit_interval;
  last_commit_ = now;
  if (std::ranges::any_of(partitions_, [](const auto& each) { return each.second->search_has_ended(); })) {
    for (const auto& [id, partition] : partitions_) partition->search().call_off();
  }
  std::vector<OffsetCommit> commits;
  for (const auto& [id, partition] : partitions_) {
    if (periodic) partition->log().write_followers();
    if (auto commit = partition->next_commit()) {
      commits.push_back(std::move(*commit));
      committing_.push_back(id);
    }
  }
  if (commits.empty()) return periodic ? next_periodic_commit_ : now + 1ms;
  shared_.client.commit(commits);
  return Time::max();
}

broker::Source::Admission KafkaSource::admit(core::Delivery& delivery) {
  Held& held = held_of(delivery);
  if (held.partition != nullptr) return held.partition->admit(held);
  shared_.pool.take_back(held);
  return Admission::gone;
}

void KafkaSource::done(core::Delivery& delivery) {
  Held& held = held_of(delivery);
  held.partition != nullptr ? held.partition->done(held) : shared_.pool.take_back(held);
}

void KafkaSource::wait(core::Delivery& delivery, Time due) {
  Held& held = held_of(delivery);
  held.partition != nullptr ? held.partition->wait(held, due) : shared_.pool.take_back(held);
}

void KafkaSource::quarantine(core::Delivery& delivery, std::string why) {
  Held& held = held_of(delivery);
  held.partition != nullptr ? held.partition->quarantine(held, std::move(why)) : shared_.pool.take_back(held);
}

bool KafkaSource::announce(const core::Delivery* alone, std::uint32_t deaths) {
  if (!shared_.settings.traits.in_process || (alone == nullptr && !announcing_)) return true;
  const Held* held = alone != nullptr ? &held_of(*alone) : nullptr;
  bool committed = true;
  for (const auto& [id, partition] : partitions_) {
    const bool is_here = held != nullptr && held->partition == partition.get();
    partition->search().set_alone(is_here ? std::optional(Tally{.id = held->id, .deaths = deaths}) : std::nullopt);
    committed = committed && partition->search().alone_is_committed();
  }
  announcing_ = alone != nullptr || !committed;
  return committed;
}

void KafkaSource::stop() {
  if (std::exchange(stopping_, true)) return;
  for (const auto& [id, partition] : partitions_) partition->leave();
  newly_leaving_ = true;
}

bool KafkaSource::is_leaving(const core::Delivery& delivery) const {
  const Partition* partition = held_of(delivery).partition;
  return partition != nullptr ? partition->is_leaving() : stopping_;
}

bool KafkaSource::caught_up() const {
  return std::ranges::all_of(partitions_,
                             [](const auto& each) { return !each.second->is_leaving() || each.second->caught_up(); });
}

void KafkaSource::hand_over(bool in_use) {
  for (const auto& [id, partition] : partitions_) partition->hand_over(in_use);
}

void KafkaSource::report(Status& status) const {
  status.quarantined = shared_.quarantined;
  for (const auto& [id, partition] : partitions_) status.partitions.push_back(partition->status());
}

std::size_t KafkaSource::bytes_held() const {
  return shared_.pool.fresh_bytes() + shared_.pool.retry_bytes() + shared_.cache.bytes() + shared_.inbox_bytes +
         shared_.unwritten_bytes;
}

Partition* KafkaSource::find(PartitionId id) const {
  const auto found = partitions_.find(id);
  return found == partitions_.end() ? nullptr : found->second.get();
}

}  // namespace lazaret::kafka
