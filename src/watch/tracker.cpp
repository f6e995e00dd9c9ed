// Keeping each partition's recent past.

#include "watch/tracker.hpp"

#include <algorithm>
#include <ranges>

namespace lazaret::watch {

/// A group without a commit may have chosen to start at the end, so only what came later counts as its work.
bool Tracker::Track::has_work() const {
  if (!seen.extent) return false;
  const Point& latest = points.back();
  return latest.limit > std::max({latest.position, empty_until, seen.committed ? 0 : first_limit});
}

void Tracker::observe(std::vector<Sighting> partitions, Time now) {
  const Duration elapsed = std::exchange(interrupted_, false) ? Duration{} : now - now_;
  now_ = now;
  auto before = std::exchange(tracks_, {});
  for (Sighting& seen : partitions) {
    auto known = before.extract({seen.group, seen.where});
    Track& track = known ? tracks_.insert(std::move(known)).position->second : tracks_[{seen.group, seen.where}];
    advance(track, std::move(seen), elapsed);
  }
}

void Tracker::advance(Track& track, Sighting seen, Duration elapsed) const {
  const bool was_waiting = track.seen.held && track.seen.halt == Halt::none && track.has_work();
  const Sighting before = std::exchange(track.seen, std::move(seen));
  if (!track.seen.extent) return;
  const auto& [begin, stable, end] = *track.seen.extent;
  const std::int64_t position = track.seen.committed.value_or(begin);
  // A commit inside an open transaction shows a consumer that reads uncommitted records.
  const Point point{.time = now_, .position = position, .limit = position > stable ? end : stable};

  if (track.points.empty()) {
    track.first_limit = point.limit;
  } else if (track.points.back().position != position || before.committed != track.seen.committed) {
    // After a reset, rates across it would mean nothing.
    if (position < track.points.back().position) track.points.clear();
    track = {.seen = std::move(track.seen),
             .points = std::move(track.points),
             .first_limit = track.first_limit,
             .has_moved = true,
             .stable_since = track.stable_since};
  } else if (was_waiting && track.seen.held) {
    track.held_for += elapsed;
  }
  if (!before.extent || before.extent->stable != stable || (before.extent->end == stable && end > stable))
    track.stable_since = now_;

  track.points.push_back(point);
  while (track.points.size() > 2 && track.points[1].time <= now_ - window_) track.points.pop_front();
  if (track.has_work() && !track.waiting_since) track.waiting_since = now_;
}

std::vector<Tracker::Question> Tracker::questions() const {
  std::vector<std::pair<bool, Question>> open;
  for (const Track& track : tracks_ | std::views::values) {
    if (!track.has_work() || track.head_offset) continue;
    // A failure to read is tried again only if it may pass.
    if (track.head_error && track.head_error->kind != Error::Kind::failed) continue;
    const bool idle = !track.seen.held && !track.has_moved;
    if (!idle && now_ - *track.waiting_since < window_ / 2) continue;
    const broker::OffsetRange range{.begin = std::max(track.points.back().position, track.empty_until),
                                    .end = track.seen.extent->stable};
    if (range.begin >= range.end || range.begin < track.seen.extent->begin) continue;
    open.push_back({!track.seen.held, {.group = track.seen.group, .where = track.seen.where, .range = range}});
  }
  std::ranges::stable_sort(open, {}, [](const auto& each) {
    return std::pair(each.first, each.second.range.end - each.second.range.begin);
  });
  return open | std::views::values | std::ranges::to<std::vector>();
}

void Tracker::answer(const Question& question, const Head& head) {
  Track& track = tracks_.at({question.group, question.where});
  track.head_error = head.error;
  if (head.error) return;
  if (!head.record) {
    track.empty_until = question.range.end;
    track.waiting_since.reset();
    track.held_for = {};
    return;
  }
  track.head_offset = head.record->offset;
  track.head_time = head.record->timestamp;
  // Until that record came there were only markers, so the wait began with it.
  const auto came =
      std::ranges::find_if(track.points, [&](const Point& point) { return point.limit > head.record->offset; });
  if (came == track.points.begin() || came == track.points.end()) return;
  track.waiting_since = std::max(*track.waiting_since, came->time);
  track.held_for = std::min(track.held_for, now_ - came->time);
}

}  // namespace lazaret::watch
