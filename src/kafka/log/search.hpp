#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/delivery.hpp"
#include "kafka/log/marks.hpp"

namespace lazaret::kafka {

/// One partition's part in finding a record that kills the process.
///
/// Nothing runs unless the commit says that it might. After a first crash the commit names a small range at a time, and
/// a few retry-log entries. After a crash in such a range its records are suspects, which the engine runs alone.
class Search {
 public:
  /// Takes over from the owner that left `marks` at `committed`. Unless `enabled`, anything may run at any time.
  Search(const Marks& marks, std::int64_t committed, std::int64_t end, bool enabled);

  /// Whether the owner before may have died of an entry that was due.
  [[nodiscard]] bool doubts_entries() const { return doubts_entries_; }

  /// Source records below this may run.
  [[nodiscard]] std::int64_t horizon() const { return confirmed_horizon_; }
  [[nodiscard]] bool is_open() const { return confirmed_horizon_ >= 0; }

  /// Marks a delivery as a suspect, with its deaths, if it is one.
  void label(core::Delivery& delivery, RecordId id, Time now) {
    if (id < singles_until_ || !suspects_.empty() || !tallies_.empty()) label_slowly(delivery, id, now);
  }

  /// Whether a doubted entry may run. If not, `name` it and ask again after the next commit.
  [[nodiscard]] bool may_run(RecordId id) const;
  [[nodiscard]] std::size_t room_for_names() const { return kMaxNamed - named_.size(); }
  [[nodiscard]] bool can_name() const { return room_for_names() > 0; }
  [[nodiscard]] bool is_named(RecordId id) const { return named_.contains(id); }
  void name(RecordId id, core::Lane lane);
  void unname(core::Lane lane);

  /// The record has run without killing anything, or is no longer there to run.
  void survived(RecordId id) {
    if (!suspects_.empty() || !named_.empty()) survived_slowly(id);
  }

  /// The record has been handled, so whatever died while it ran died of something else.
  void acquit(RecordId id) {
    if (!tallies_.empty()) std::erase_if(tallies_, [&](const Tally& tally) { return tally.id == id; });
  }

  /// Drops what is known of records for which `is_live` is false.
  template <class IsLive>
  void prune(const IsLive& is_live) {
    std::erase_if(suspects_, [&](RecordId id) { return !is_live(id); });
    std::erase_if(tallies_, [&](const Tally& tally) { return !is_live(tally.id); });
  }

  void quarantined(RecordId id) { convicted_ = convicted_ || culprit_ == id; }

  /// True once: when the record that killed the owner before has been quarantined, and cannot come back.
  template <class IsLive>
  [[nodiscard]] bool has_ended(const IsLive& is_live) {
    return convicted_ && !is_live(culprit_.value_or(0)) && std::exchange(convicted_, false);
  }

  /// The culprit has been found, here or in another partition.
  void call_off();

  void set_alone(std::optional<Tally> alone);
  [[nodiscard]] bool alone_is_committed() const { return alone_committed_; }

  /// Whether work is waiting, or soon will be, for the next commit.
  [[nodiscard]] bool wants_commit(std::int64_t low, std::int64_t position) const;

  /// The marks for a commit at `low`. A closed one says that the owner has stopped cleanly.
  [[nodiscard]] Marks marks(std::int64_t low, std::int64_t position, bool closed);
  void committed(const Marks& marks);

 private:
  static constexpr std::size_t kMaxNamed = 64;

  struct Named {
    core::Lane lane = 0;
    bool committed = false;
  };

  void label_slowly(core::Delivery& delivery, RecordId id, Time now);
  void survived_slowly(RecordId id);

  bool enabled_;
  bool doubts_entries_ = false;
  std::int64_t narrow_until_ = 0;
  std::int64_t singles_from_ = 0;  ///< Source records from here on have not been labelled yet.
  std::int64_t singles_until_ = INT64_MIN;

  std::int64_t horizon_ = 0;
  std::int64_t confirmed_horizon_;
  std::int64_t reach_ = 0;
  std::int64_t last_position_;

  std::map<RecordId, Named> named_;
  bool names_pending_ = false;
  std::set<RecordId> suspects_;
  std::vector<Tally> tallies_;
  std::optional<RecordId> culprit_;
  bool convicted_ = false;
  std::optional<RecordId> died_;  ///< The culprit, until it has been charged.
  std::optional<Tally> alone_;
  bool alone_committed_ = true;
};

}  // namespace lazaret::kafka
