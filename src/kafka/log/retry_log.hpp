#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <queue>
#include <string>
#include <vector>

#include "broker/source.hpp"
#include "kafka/log/search.hpp"
#include "kafka/log/settling.hpp"
#include "kafka/log/sweep.hpp"

namespace lazaret::kafka {

/// The parts of a partition that its retry log works with.
struct PartitionParts {
  Shared& shared;
  const Assignment assignment;
  const std::uint64_t serial;  ///< Differs for each assignment of any partition.
  const std::string_view topic;
  Search search;

  const std::string writer = shared.settings.instance + "." + std::to_string(serial);
  const core::Lanes lanes{shared.options.ordering, topic, assignment.id.partition};
  HeldList ledger{shared.pool};  ///< Source records that have no durable fate yet, in offset order.
  std::int64_t position = assignment.offset;
  Outbox outbox{shared, assignment.id, serial, writer};

  /// The lowest offset without a durable fate, which is what may be committed.
  [[nodiscard]] std::int64_t low() const { return ledger.empty() ? position : ledger.front().id; }
};

/// One partition of a retry log, as its owner sees it. Writing is in retry_log.cpp, reading the log back in
/// retry_replay.cpp, lending what is due in retry_lending.cpp, and getting its bytes in retry_loading.cpp.
class RetryLog {
 public:
  RetryLog(PartitionParts& parts, Partition& partition, std::int64_t replay_from);
  ~RetryLog();
  RetryLog(const RetryLog&) = delete;
  RetryLog& operator=(const RetryLog&) = delete;

  /// Whether everything that former owners left has been read.
  [[nodiscard]] bool is_replayed() const { return replayed_; }
  [[nodiscard]] bool holds(RecordId id) { return waiting_.find(id) != nullptr; }
  [[nodiscard]] bool holds_lane(core::Lane lane) const { return waiting_.has_chain(lane); }
  [[nodiscard]] bool is_current(const Held& held) const { return waiting_.is_current(held.lane, held.generation); }
  [[nodiscard]] std::size_t size() const { return waiting_.size(); }
  [[nodiscard]] std::int64_t replay_from();

  /// Keeps a record until `due`, with its history. A source record's slot is cleared when the entry is stored.
  void keep(Held& held, Time due);

  /// Writes the records that only wait behind others. They are not written at once, since most run soon.
  void write_followers();

  void source_record_done(Held& held) { settling_.done(held); }
  void entry_done(Held& held);
  void quarantine(Held& held, std::string why);

  void committed(std::int64_t offset) { settling_.committed(offset); }
  [[nodiscard]] bool wants_commit() const { return settling_.wants_commit(); }
  [[nodiscard]] bool is_settled() const { return settling_.empty() && unwritten_.empty(); }

  /// Whether this partition has more than its share of bytes that the broker does not hold yet.
  [[nodiscard]] bool is_congested() const {
    const Shared& shared = parts_.shared;
    return shared.unwritten_bytes > shared.unwritten_limit() &&
           (follower_bytes_ + parts_.outbox.bytes()) * shared.partitions > shared.unwritten_limit();
  }

  void on_record(const Record& record);
  void on_passed(std::int64_t offset);
  [[nodiscard]] bool on_loaded(const Record& record);
  void on_load_ended(std::int64_t until, std::int64_t log_end);

  void lend_due(broker::Borrower& borrower);
  [[nodiscard]] Time next_due() const { return !unnamed_.empty() && parts_.search.can_name() ? Time{} : next_due_; }

  /// The entries that the engine has.
  [[nodiscard]] HeldList& on_loan() { return on_loan_; }

 private:
  /// An entry whose present content the broker does not hold yet.
  struct Unwritten {
    std::shared_ptr<Entry> entry;
    Held* slot = nullptr;
    Outbox::Ticket ticket = 0;  ///< 0 for a follower that has not been sent.
  };

  struct Alarm {
    Time at;
    core::Lane lane;

    auto operator<=>(const Alarm&) const = default;
  };

  struct Hold {
    Time until;
    bool for_loads = false;  ///< Otherwise it waits for the engine.
  };

  // retry_log.cpp
  [[nodiscard]] std::shared_ptr<Entry> entry_of(Held& held) const;
  void write(Waiter& waiter, Unwritten& unwritten);
  void on_stored(RecordId id, std::optional<std::int64_t> offset);
  Held* retire(Held& held, Tombstone::Outcome outcome);
  void count_follower(const Entry& entry, bool added);

  // retry_replay.cpp
  void start_replay();
  void end_replay();
  [[nodiscard]] RecordId id_of(const EntryKey& key) const;
  [[nodiscard]] Waiter* waiter_of(const Record& record);
  void read_whole(const Record& record, Waiter* waiter);
  void apply(std::int64_t offset, Entry entry);
  void apply(std::int64_t offset, const Tombstone& tombstone);
  void apply(std::int64_t offset, Nudge nudge);
  void remove(Waiter& waiter);

  // retry_lending.cpp
  void wake(core::Lane lane, Time at);
  void wake_head(core::Lane lane);
  [[nodiscard]] std::optional<Hold> lend_chain(core::Lane lane, broker::Borrower& borrower);
  [[nodiscard]] bool is_early(const Waiter& waiter) const;
  [[nodiscard]] bool waits_for_writes(const Waiter& waiter) const;
  [[nodiscard]] std::shared_ptr<Entry> bytes_in_memory(RecordId id) const;
  void lend(Waiter& waiter, std::shared_ptr<Entry> entry, broker::Borrower& borrower);

  // retry_loading.cpp
  [[nodiscard]] bool is_worth_caching(const Waiter& waiter) const;
  [[nodiscard]] Time start_load(bool held_up);
  [[nodiscard]] bool keep_loaded(const Record& record, bool wanted);
  [[nodiscard]] EntryCache::Key cache_key(RecordId id) const { return {parts_.serial, id}; }

  PartitionParts& parts_;
  Partition& partition_;
  HeldList on_loan_{parts_.shared.pool};
  Waiting waiting_;
  Settling settling_;
  boost::unordered_flat_map<RecordId, Unwritten> unwritten_;
  std::vector<RecordId> followers_;
  std::size_t follower_bytes_ = 0;

  std::int64_t replay_start_;
  std::int64_t read_to_ = 0;
  Time replay_began_{};
  bool replayed_ = false;
  std::vector<Waiter*> covered_;  ///< Settled by a later tombstone, and in need of their own.
  std::map<RecordId, std::string> nudged_by_;

  std::vector<std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>>>
      alarms_;  ///< One for each count of waits.
  Time next_due_ = Time::max();
  std::deque<core::Lane> unnamed_;  ///< Doubted chains that wait for room in the commit.
  Sweep sweep_;
  Time loaded_at_{};
};

}  // namespace lazaret::kafka
