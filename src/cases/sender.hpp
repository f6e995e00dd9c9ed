#pragma once

#include <set>

#include "cases/plan.hpp"

namespace lazaret::cases {

/// Sends a plan's cases a batch at a time. A case is taken in the store, then written, then marked as sent, so a crash
/// repeats at most the batch that was under way. Its user holds the plan's lock.
class Sender {
 public:
  /// `entry` is the audit entry of this execution.
  Sender(const Desk& desk, const Plan& plan, std::int64_t entry) : desk_(desk), plan_(plan), entry_(entry) {}

  /// Looks the destinations up, and notes where receipts will begin.
  [[nodiscard]] Result<> prepare(std::span<const Route> routes);

  struct Sent {
    std::int64_t written = 0;
    std::int64_t skipped = 0;
    bool halted = false;  ///< Somebody has paused or cancelled the plan.
  };

  /// Nothing is written or skipped once the plan has no more.
  [[nodiscard]] Result<Sent> send(std::int64_t at_most);

  /// Where a group without Lazaret has been sent records.
  [[nodiscard]] const std::map<std::string, std::set<broker::TopicPartition>>& foreign() const { return foreign_; }

 private:
  [[nodiscard]] Result<std::vector<FullCase>> take(std::int64_t at_most, Sent& sent);
  [[nodiscard]] Result<> set_outcome(std::span<const std::int64_t> seqs, Outcome from, Outcome to) const;
  [[nodiscard]] Result<broker::Outgoing> address(const FullCase& item);

  const Desk& desk_;
  const Plan& plan_;
  std::int64_t entry_;
  std::int64_t last_place_ = 0;
  std::vector<std::pair<Route, broker::TopicInfo>> legs_;
  std::map<std::string, std::set<broker::TopicPartition>> foreign_;
};

}  // namespace lazaret::cases
