#include "kafka/log/search.hpp"

#include <algorithm>

namespace lazaret::kafka {
namespace {

// A narrow range costs a commit, and each suspect in one costs another.
constexpr std::int64_t kNarrowRange = 256;

// The horizon lies a few commits' worth of records ahead: far enough never to be met, near enough to search.
constexpr std::int64_t kMinReach = 2048;
constexpr std::int64_t kMaxReach = 131'072;

// These keep the metadata well under the broker's limit of 4,096 bytes.
constexpr std::size_t kMaxSuspectMarks = 96;
constexpr std::size_t kMaxTallies = 16;

}  // namespace

Search::Search(const Marks& marks, std::int64_t committed, std::int64_t end, bool enabled)
    : enabled_(enabled), confirmed_horizon_(enabled ? -1 : INT64_MAX), last_position_(committed) {
  if (!enabled) return;
  const bool was_narrow = marks.narrow_until > committed;
  doubts_entries_ = marks.horizon || was_narrow;
  narrow_until_ = marks.narrow_until;
  if (marks.horizon) {
    const std::int64_t may_have_run = std::min(*marks.horizon, end);
    narrow_until_ = std::max(narrow_until_, may_have_run);
    singles_from_ = committed;
    if (was_narrow) singles_until_ = may_have_run;
  }
  suspects_.insert(marks.suspects.begin(), marks.suspects.end());
  tallies_ = marks.tallies;
  if (marks.alone) {
    died_ = culprit_ = marks.alone->id;
    std::erase_if(tallies_, [&](const Tally& tally) { return tally.id == died_; });
    tallies_.push_back(*marks.alone);
  }
  if (tallies_.size() > kMaxTallies) tallies_.erase(tallies_.begin(), tallies_.end() - kMaxTallies);
}

void Search::label_slowly(core::Delivery& delivery, RecordId id, Time now) {
  if (id >= singles_from_ && id < singles_until_) {
    singles_from_ = id + 1;
    suspects_.insert(id);
  }
  const auto tally = std::ranges::find(tallies_, id, &Tally::id);
  delivery.suspect = delivery.suspect || suspects_.contains(id) || tally != tallies_.end();
  if (tally == tallies_.end() || (tally->deaths <= delivery.deaths() && died_ != id)) return;

  if (died_ == id) died_.reset();
  const std::uint32_t new_deaths = tally->deaths - std::min(tally->deaths, delivery.deaths());
  core::History& history = delivery.note({.failure_class = FailureClass::fatal,
                                          .reason = "the process died or hung while handling this record alone",
                                          .type = "crash"},
                                         now);
  history.attempts += std::max(new_deaths, 1U);
  history.deaths += new_deaths;
  delivery.died = true;
}

bool Search::may_run(RecordId id) const {
  if (!doubts_entries_ || suspects_.contains(id)) return true;
  const auto named = named_.find(id);
  return named != named_.end() && named->second.committed;
}

void Search::name(RecordId id, core::Lane lane) {
  if (can_name() && named_.try_emplace(id, Named{.lane = lane}).second) names_pending_ = true;
}

void Search::unname(core::Lane lane) {
  std::erase_if(named_, [&](const auto& named) { return named.second.lane == lane; });
}

void Search::survived_slowly(RecordId id) {
  named_.erase(id);
  suspects_.erase(id);
}

void Search::call_off() {
  doubts_entries_ = false;
  narrow_until_ = 0;
  singles_until_ = INT64_MIN;
  suspects_.clear();
  named_.clear();
}

void Search::set_alone(std::optional<Tally> alone) {
  if (std::exchange(alone_, alone) != alone) alone_committed_ = false;
}

bool Search::wants_commit(std::int64_t low, std::int64_t position) const {
  if (!enabled_) return false;
  if (!is_open() || !alone_committed_ || names_pending_) return true;
  if (low < narrow_until_) return position >= confirmed_horizon_ && low + kNarrowRange > confirmed_horizon_;
  return position + (std::max(reach_, kMinReach) / 2) > confirmed_horizon_;
}

Marks Search::marks(std::int64_t low, std::int64_t position, bool closed) {
  const bool narrow = low < narrow_until_;
  Marks marks{.narrow_until = narrow ? narrow_until_ : 0, .tallies = tallies_};
  if (enabled_ && !closed) {
    reach_ = std::clamp(4 * (position - std::exchange(last_position_, position)), kMinReach, kMaxReach);
    horizon_ = std::max(horizon_, narrow ? low + kNarrowRange : position + reach_);
    marks.horizon = horizon_;
    marks.alone = alone_;
    for (const auto& [id, named] : named_) marks.suspects.push_back(id);
  }
  for (const RecordId id : suspects_) {
    const bool in_range = marks.horizon && narrow && id >= low;
    if (!in_range && marks.suspects.size() < kMaxSuspectMarks) marks.suspects.push_back(id);
  }
  return marks;
}

void Search::committed(const Marks& marks) {
  if (marks.horizon) confirmed_horizon_ = *marks.horizon;
  for (const RecordId id : marks.suspects) {
    if (const auto named = named_.find(id); named != named_.end()) named->second.committed = true;
  }
  names_pending_ = std::ranges::any_of(named_, [](const auto& named) { return !named.second.committed; });
  alone_committed_ = marks.alone == alone_;
}

}  // namespace lazaret::kafka
