// What a partition's recent past says about it.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "watch/tracker.hpp"

namespace lazaret::watch {
namespace {

/// How many windows a partition may wait for its turn.
constexpr int kTurnWindows = 5;

void conclude(Reading& reading, Diagnosis status, std::string note = {}) {
  reading.status = status;
  reading.note = std::move(note);
}

}  // namespace

std::string_view name(Diagnosis diagnosis) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"ok", "backlog", "stuck", "stopped", "open-transaction", "offsets-gone",
                                       "paused", "blocked", "no-commit", "unavailable", "unknown"});
  return kNames.at(std::to_underlying(diagnosis));
}

std::vector<Reading> Tracker::readings() const {
  std::vector<Reading> all;
  all.reserve(tracks_.size());
  for (const Track& track : tracks_ | std::views::values) {
    Reading& reading = all.emplace_back(Reading{.seen = track.seen, .head_offset = track.head_offset});
    if (track.seen.extent) measure(track, reading);
    diagnose(track, reading);
  }
  excuse_turn_takers(all);
  return all;
}

void Tracker::measure(const Track& track, Reading& reading) const {
  if (track.seen.committed) reading.lag = track.seen.extent->end - *track.seen.committed;
  const Point& first = track.points.front();
  const Point& last = track.points.back();
  if (track.has_work()) {
    const auto came =
        std::ranges::find_if(track.points, [&](const Point& point) { return point.limit > last.position; });
    const bool stamped = track.head_offset && track.head_time > Time{};
    reading.delay = now_ - std::min(stamped ? track.head_time : std::min(came->time, *track.waiting_since), now_);
  }
  const double seconds = std::chrono::duration<double>(last.time - first.time).count();
  if (seconds <= 0 || !track.seen.committed) return;
  reading.consumed = static_cast<double>(last.position - first.position) / seconds;
  reading.produced = static_cast<double>(std::max<std::int64_t>(last.limit - first.limit, 0)) / seconds;
  if (!track.has_work() || *reading.consumed <= *reading.produced) return;
  constexpr double kLongestDrain = 1e9;
  const double drain = static_cast<double>(last.limit - last.position) / (*reading.consumed - *reading.produced);
  reading.drain =
      std::chrono::ceil<std::chrono::seconds>(std::chrono::duration<double>(std::min(drain, kLongestDrain)));
}

void Tracker::diagnose(const Track& track, Reading& reading) const {
  const Sighting& seen = track.seen;
  if (!seen.extent)
    return conclude(reading, Diagnosis::unavailable,
                    seen.queue.empty() ? "the partition has no leader" : "its broker does not answer");
  const auto& [begin, stable, end] = *seen.extent;
  const std::int64_t position = track.points.back().position;
  if (position < begin)
    return conclude(reading, Diagnosis::offsets_gone,
                    fmt::format("offsets {}-{} were deleted past the commit", position, begin - 1));
  if (position > end)
    return conclude(reading, Diagnosis::offsets_gone,
                    "the commit is past the end: the log was cut back or created again");
  if (seen.halt == Halt::blocked)
    return conclude(reading, Diagnosis::blocked,
                    "its consumer cannot read it, or cannot write a failed record; see its log");
  if (seen.halt == Halt::outage)
    return conclude(reading, Diagnosis::paused, "the breaker is open: the handler fails every record");
  if (seen.halt == Halt::paused)
    return conclude(reading, Diagnosis::paused, "too many records were rejected; it goes on after a restart");
  if (track.has_work()) return diagnose_work(track, reading);

  if (end > stable && position <= stable) {
    if (now_ - track.stable_since >= window_ && track.points.size() > 1) {
      reading.still_for = now_ - track.stable_since;
      return conclude(reading, Diagnosis::open_transaction,
                      fmt::format("a transaction that is open at offset {} holds readers back", stable));
    }
    if (track.stable_since == track.points.front().time)
      return conclude(reading, Diagnosis::unknown, "a transaction is open");
  }
  if (!seen.committed && stable > begin)
    return conclude(reading, Diagnosis::no_commit,
                    fmt::format("it holds {} offsets, and the group has never committed here", end - begin));
  if (position < stable) reading.note = "only transaction markers or removed records are left";
}

void Tracker::diagnose_work(const Track& track, Reading& reading) const {
  const Sighting& seen = track.seen;
  const Point& last = track.points.back();
  const Duration still = now_ - *track.waiting_since;
  const bool overdue = track.held_for >= window_ && track.held_for > Duration{};
  // Each transaction leaves one marker, so a single offset that nobody has looked at proves nothing.
  const bool perhaps_marker = !track.head_offset && last.limit - last.position == 1 &&
                              !(track.head_error && track.head_error->kind == Error::Kind::damaged);
  reading.was_stuck = overdue && !perhaps_marker;

  // A consumer that assigns partitions to itself is no member, and shows only by its commits.
  if (!seen.held && (still >= window_ || !track.has_moved)) {
    reading.still_for = still;
    return conclude(reading, Diagnosis::stopped, "no member holds it");
  }
  if (overdue) {
    reading.still_for = still;
    std::string note = track.head_error ? track.head_error->message : "";
    if (perhaps_marker)
      return conclude(reading, Diagnosis::unknown, "the one offset left may be a transaction's marker. " + note);
    if (note.empty() && seen.isolated)
      note =
          "`isolate` moved the offset here. If the consumer still fails on the record before, it has not fetched "
          "since: restart it";
    if (note.empty() && seen.rebalancing) note = "the group is rebalancing";
    return conclude(reading, Diagnosis::stuck, std::move(note));
  }
  if (last.position >= track.points.front().limit) return;
  conclude(reading, track.has_moved ? Diagnosis::backlog : Diagnosis::unknown);
}

/// A consumer that is far behind works through one partition's fetch before it turns to the next.
void Tracker::excuse_turn_takers(std::vector<Reading>& readings) const {
  struct Load {
    int working = 0;
    int still = 0;
    const Reading* oldest = nullptr;  ///< Of the still ones: the one whose record has waited longest.
  };
  std::map<std::pair<std::string, std::size_t>, Load> loads;
  for (const Reading& each : readings) {
    // RocketMQ's consumers fetch each queue on its own.
    if (each.seen.client.empty() || !each.seen.queue.empty()) continue;
    Load& load = loads[{each.seen.group, each.seen.member}];
    load.working += each.status == Diagnosis::backlog && each.consumed > 0 ? 1 : 0;
    if (each.status != Diagnosis::stuck) continue;
    ++load.still;
    if (load.oldest == nullptr || each.delay > load.oldest->delay) load.oldest = &each;
  }
  for (Reading& each : readings) {
    if (each.status != Diagnosis::stuck || each.seen.client.empty() || !each.note.empty()) continue;
    const Load& load = loads[{each.seen.group, each.seen.member}];
    if (load.working == 0 || each.still_for >= kTurnWindows * window_) {
      if (load.still > 1)
        each.note =
            fmt::format("its consumer has {} stuck partitions, which one record can cause; the oldest is on {}[{}]",
                        load.still, load.oldest->seen.where.topic, load.oldest->seen.partition());
    } else if (load.still > load.working) {
      each.was_stuck = false;
      conclude(each, Diagnosis::backlog, "it waits its turn: its consumer is working through another partition");
    } else {
      each.note = "its consumer is behind on other partitions too, so it may only be waiting its turn";
    }
  }
}

}  // namespace lazaret::watch
