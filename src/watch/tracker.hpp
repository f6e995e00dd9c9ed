#pragma once

#include <deque>
#include <map>
#include <string_view>

#include "watch/survey.hpp"

// From a series of surveys to a diagnosis of each partition. No I/O and no clock.

namespace lazaret::watch {

/// docs/watching.md defines each.
enum class Diagnosis : std::uint8_t {
  ok,
  backlog,
  stuck,
  stopped,
  open_transaction,
  offsets_gone,
  paused,
  blocked,
  no_commit,
  unavailable,
  unknown
};

[[nodiscard]] std::string_view name(Diagnosis diagnosis);

/// What lies at a commit that stands still. An offset need not hold a record: it may be a transaction's marker, or
/// have been aborted or compacted away.
struct Head {
  std::optional<broker::StoredRecord> record{};
  std::optional<Error> error{};
};

struct Reading {
  Sighting seen{};
  Diagnosis status = Diagnosis::ok;
  std::optional<std::int64_t> lag{};
  std::optional<Duration> still_for{};  ///< As far as it was watched.
  std::optional<Duration> delay{};      ///< How long the oldest unread record has waited, at least.
  std::optional<double> consumed{};     ///< Offsets a second, as is `produced`.
  std::optional<double> produced{};
  std::optional<Duration> drain{};  ///< Nothing if the lag is not shrinking.
  bool was_stuck = false;           ///< At this commit, even if its consumer has gone since.
  std::optional<std::int64_t> head_offset{};
  std::string note{};
};

class Tracker {
 public:
  /// A range whose first record decides a diagnosis.
  struct Question {
    std::string group;
    broker::TopicPartition where;
    broker::OffsetRange range;
  };

  /// `window` is how long a commit may stand still before a record.
  explicit Tracker(Duration window) : window_(window) {}

  void observe(std::vector<Sighting> partitions, Time now);

  /// The time until the next survey counts against nobody: if we could not reach the brokers, consumers may not have.
  void interrupt() { interrupted_ = true; }

  /// The most doubtful first.
  [[nodiscard]] std::vector<Question> questions() const;
  void answer(const Question& question, const Head& head);

  [[nodiscard]] std::vector<Reading> readings() const;

 private:
  struct Point {
    Time time{};
    std::int64_t position = 0;
    std::int64_t limit = 0;
  };

  struct Track {
    Sighting seen{};
    std::deque<Point> points{};    ///< The oldest is at least a window old, once it has been watched for so long.
    std::int64_t first_limit = 0;  ///< Of the first sighting.
    bool has_moved = false;
    Time stable_since{};

    // These describe the present commit.
    std::optional<Time> waiting_since{};
    Duration held_for{};
    std::int64_t empty_until = 0;
    std::optional<std::int64_t> head_offset{};
    Time head_time{};
    std::optional<Error> head_error{};

    [[nodiscard]] bool has_work() const;
  };

  void advance(Track& track, Sighting seen, Duration elapsed) const;
  void diagnose(const Track& track, Reading& reading) const;
  void diagnose_work(const Track& track, Reading& reading) const;
  void measure(const Track& track, Reading& reading) const;
  void excuse_turn_takers(std::vector<Reading>& readings) const;

  Duration window_;
  Time now_{};
  bool interrupted_ = true;
  std::map<std::pair<std::string, broker::TopicPartition>, Track> tracks_;
};

}  // namespace lazaret::watch
