// What a partition commits, and why it sometimes cannot.

#include <fmt/format.h>

#include "kafka/log/partition.hpp"

namespace lazaret::kafka {

using namespace std::chrono_literals;

Partition::Urge Partition::commit_urge() const {
  const bool moved = !committed_ || committed_->offset != parts_.low();
  if (phase_ == Phase::handed_over) return moved || !closed_ ? Urge::now : Urge::none;
  if (parts_.search.wants_commit(parts_.low(), parts_.position)) return Urge::now;
  return !committed_ || (moved && log_.wants_commit()) ? Urge::soon : Urge::none;
}

std::optional<OffsetCommit> Partition::next_commit() {
  const std::int64_t low = parts_.low();
  if (log_.is_replayed()) parts_.search.prune([&](RecordId id) { return id >= low || log_.holds(id); });
  Marks marks = parts_.search.marks(low, parts_.position, phase_ == Phase::handed_over);
  marks.topic_id = parts_.assignment.topic_id;
  marks.replay_from = log_.replay_from();
  marks.halt = halt();
  OffsetCommit commit{.id = parts_.assignment.id, .offset = low, .metadata = to_metadata(marks)};
  sent_ = {.commit = commit, .marks = std::move(marks), .closed = phase_ == Phase::handed_over};
  // Now and then all the same, in case a former owner's commit arrived late and set the offset back.
  if (commit != committed_ || shared_.now >= sent_at_ + 1min) {
    sent_at_ = shared_.now;
    return commit;
  }
  on_committed({});
  return std::nullopt;
}

void Partition::on_committed(const Result<>& result) {
  if (!sent_) return;
  Sent sent = *std::exchange(sent_, std::nullopt);
  if (!result) {
    committed_.reset();
    commit_failure_ = result.error().message;
    commit_failing_since_ = std::min(commit_failing_since_, shared_.now);
    return;
  }
  commit_failing_since_ = Time::max();
  committed_offset_ = sent.commit.offset;
  committed_ = std::move(sent.commit);
  closed_ = sent.closed;
  parts_.search.committed(sent.marks);
  log_.committed(committed_offset_);
}

Time Partition::tick() {
  // In a search only the commit moves the horizon, and followers that are not written hold the commit.
  if (parts_.position >= parts_.search.horizon()) log_.write_followers();
  if (shared_.now >= next_check_) {
    next_check_ = shared_.now + 1s;
    // Hundreds of partitions can be blocked for one cause, whose first words tell it from others.
    constexpr std::size_t kCauseKind = 48;
    const std::string cause = blocked();
    const auto line = [&](std::string_view news) {
      return fmt::format("{}[{}] is {} at offset {}", parts_.topic, parts_.assignment.id.partition, news, parts_.low());
    };
    if (!cause.empty()) {
      shared_.notices.repeated(LogLevel::error, cause.substr(0, kCauseKind), shared_.now,
                               [&] { return line("blocked") + ": " + cause; });
    } else if (was_blocked_) {
      shared_.notices.repeated(LogLevel::info, "moving again", shared_.now, [&] { return line("moving again"); });
    }
    was_blocked_ = !cause.empty();
  }
  const bool lends = !is_leaving() && log_.is_replayed() && parts_.search.is_open();
  return std::min(parts_.outbox.tick(), lends ? log_.next_due() : Time::max());
}

std::string Partition::blocked() const {
  if (std::string cause = parts_.outbox.blocked(); !cause.empty()) return cause;
  if (!unreadable_.empty()) return unreadable_;
  // Commits fail for a moment in every rebalance.
  if (commit_failing_since_ <= shared_.now - 3s) return "commits fail: " + commit_failure_;
  if (sent_ && sent_at_ <= shared_.now - 5s) return "the group's coordinator does not answer a commit";
  if (!log_.is_replayed() && assigned_at_ <= shared_.now - 10s) return "its retry log is still being read";
  return {};
}

std::string_view Partition::halt() const {
  if (phase_ == Phase::handed_over) return {};
  if (!unreadable_.empty() || !parts_.outbox.blocked().empty()) return "blocked";
  if (shared_.flow == Flow::outage) return "outage";
  return shared_.flow == Flow::paused ? "paused" : "";
}

PartitionStatus Partition::status() const {
  return {.topic = std::string(parts_.topic),
          .partition = parts_.assignment.id.partition,
          .committed = committed_offset_,
          .position = parts_.position,
          .waiting = log_.size(),
          .blocked = blocked()};
}

}  // namespace lazaret::kafka
