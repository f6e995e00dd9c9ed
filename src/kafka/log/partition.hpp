#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "broker/source.hpp"
#include "kafka/log/retry_log.hpp"

namespace lazaret::kafka {

/// One assignment of one source partition: what has been read, what fate each record has, and what may be committed.
class Partition {
 public:
  Partition(Shared& shared, const Assignment& assignment, const Marks& marks, std::uint64_t serial);
  ~Partition();
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  [[nodiscard]] RetryLog& log() { return log_; }
  [[nodiscard]] Outbox& outbox() { return parts_.outbox; }
  [[nodiscard]] Search& search() { return parts_.search; }

  // Reading: partition_intake.cpp

  /// Lends the record, or keeps it in the inbox until it may run.
  void offer(const Fetched& fetched, broker::Borrower& borrower);

  /// Lends retries that are due and records that were kept. Returns whether it would lend more at once.
  bool lend(broker::Borrower& borrower);

  /// If the partition itself is why its inbox does not drain, stops fetching it and frees the inbox for the others.
  void step_aside();

  // Fates: partition.cpp

  broker::Source::Admission admit(Held& held);
  void done(Held& held);
  void wait(Held& held, Time due);
  void quarantine(Held& held, std::string why);

  /// Reads no more, and gives up the records beyond the last that was started.
  void leave();
  [[nodiscard]] bool is_leaving() const { return phase_ != Phase::owned; }
  [[nodiscard]] bool caught_up() { return lent_ == 0 && log_.on_loan().empty(); }

  /// Moves what is unfinished, and lies before something finished, to the retry log, so that the commit can pass.
  void hand_over(bool in_use);

  /// Whether the handover is complete, or has been tried for long enough.
  [[nodiscard]] bool can_go();

  // Commits: partition_commit.cpp

  enum class Urge : std::uint8_t { none, soon, now };
  [[nodiscard]] Urge commit_urge() const;

  [[nodiscard]] bool search_has_ended() {
    return parts_.search.has_ended([&](RecordId id) { return id >= committed_offset_ || log_.holds(id); });
  }

  /// What to commit, unless the broker has it already.
  [[nodiscard]] std::optional<OffsetCommit> next_commit();
  void on_committed(const Result<>& result);

  /// Returns when it next has work.
  Time tick();
  void set_unreadable(std::string cause) { unreadable_ = std::move(cause); }
  [[nodiscard]] PartitionStatus status() const;

 private:
  enum class Phase : std::uint8_t { owned, leaving, handed_over };

  [[nodiscard]] bool may_run(std::int64_t offset) const {
    return offset < parts_.search.horizon() && log_.is_replayed() && !log_.is_congested();
  }
  [[nodiscard]] bool take(const Fetched& fetched, broker::Borrower& borrower);
  void clear_inbox();

  /// Returns whether the verdict still counts.
  [[nodiscard]] bool accept_verdict(Held& held);
  void give_back(Held& held);
  void disown(Held& held);

  [[nodiscard]] std::string blocked() const;
  [[nodiscard]] std::string_view halt() const;

  Shared& shared_;
  PartitionParts parts_;
  RetryLog log_;
  Phase phase_ = Phase::owned;
  Time assigned_at_ = shared_.now;
  Time handed_over_at_{};

  std::deque<Fetched> inbox_;
  bool paused_ = false;
  std::size_t lent_ = 0;  ///< Source records.
  std::int64_t last_started_ = -1;
  std::int64_t last_finished_ = -1;

  struct Sent {
    OffsetCommit commit;
    Marks marks;
    bool closed = false;
  };
  std::optional<Sent> sent_;
  Time sent_at_{};
  std::optional<OffsetCommit> committed_;  ///< Nothing at first, and after a commit whose outcome is not known.
  std::int64_t committed_offset_;
  bool closed_ = false;  ///< The broker has a commit that says that this owner stopped cleanly.
  Time commit_failing_since_ = Time::max();
  std::string commit_failure_;
  std::string unreadable_;
  bool was_blocked_ = false;
  Time next_check_{};
};

}  // namespace lazaret::kafka
