// One checker for each promise, within the limits that docs/promises.md states.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/lane.hpp"
#include "core/notices.hpp"
#include "lazaret/testing.hpp"

namespace lazaret::testing {
namespace {

using Item = Trace::Item;
using Call = Trace::Call;

/// How long a record may wait while nothing is running and nothing is wrong.
constexpr Duration kLongestIdleWait = std::chrono::seconds(5);

const Call* first_success(const Item& item) {
  const auto call = std::ranges::find_if(item.calls, &Call::succeeded);
  return call == item.calls.end() ? nullptr : &*call;
}

/// Measures time as if the clock stood still during some intervals.
class IdleClock {
 public:
  explicit IdleClock(std::vector<Trace::Interval> stops) {
    std::ranges::sort(stops, {}, &Trace::Interval::from);
    for (const auto& [from, to] : stops) {
      if (stops_.empty() || from > stops_.back().to) stops_.push_back({.from = from, .to = to, .shows = at(from)});
      stops_.back().to = std::max(stops_.back().to, to);
    }
  }

  [[nodiscard]] Time at(Time time) const {
    const auto after = std::ranges::upper_bound(stops_, time, {}, &Stop::from);
    if (after == stops_.begin()) return time;
    return std::prev(after)->shows + std::max(time - std::prev(after)->to, Duration::zero());
  }

 private:
  struct Stop {
    Time from;
    Time to;
    Time shows;
  };
  std::vector<Stop> stops_;
};

class Checkers {
 public:
  Checkers(const Trace& trace, const Options& options) : trace_(trace), options_(options), unclean_(trace.unclean) {
    std::ranges::sort(unclean_);
  }

  std::vector<Violation> run() {
    std::map<core::Lane, std::vector<const Item*>> lanes;
    std::vector<Trace::Interval> busy = trace_.excused;
    std::size_t largest = 0;
    for (const Item& item : trace_.items) {
      largest = std::max(largest, Bytes(item.message.value).value_or("").size());
      no_loss(item);
      byte_exact(item);
      no_false_verdict(item);
      lanes[core::lane_of(options_.ordering, item.topic, item.partition, item.message.key, item.offset)].push_back(
          &item);
      for (const Call& call : item.calls) busy.push_back({.from = call.start, .to = call.end});
    }
    const IdleClock clock(std::move(busy));
    for (const auto& items : std::views::values(lanes)) {
      if (std::ranges::any_of(items, &Item::contested)) continue;
      key_order(items);
      no_block(items, clock);
      for (const Item* item : items) {
        if (!item->oversized) bounded_attempts(*item);
        no_repeats(*item);
      }
    }
    // Each of the budget's shares takes a record while it has any room at all.
    constexpr std::size_t kShares = 4;
    if (trace_.peak_bytes > options_.memory_budget + (kShares * largest)) {
      found_.push_back({"bounded-memory", fmt::format("a process held {} bytes of records", trace_.peak_bytes)});
    }
    return std::move(found_);
  }

 private:
  void report(std::string promise, const Item& item, std::string_view what) {
    found_.push_back({.promise = std::move(promise),
                      .what = fmt::format("{}[{}] offset {} {}", item.topic, item.partition, item.offset, what)});
  }

  [[nodiscard]] std::ptrdiff_t unclean_between(Time from, Time to) const {
    return std::ranges::upper_bound(unclean_, to) - std::ranges::lower_bound(unclean_, from);
  }

  void no_loss(const Item& item) {
    if (!item.committed_at) return;
    if (item.kept_at.value_or(Time::max()) > *item.committed_at)
      report("no-loss", item, "was committed before it was kept");
    if (!item.handled() && !item.quarantined && !item.waiting)
      report("no-loss", item, "is neither handled, waiting nor quarantined");
  }

  void byte_exact(const Item& item) {
    if (!std::ranges::all_of(item.calls, &Call::intact)) report("byte-exact", item, "reached the handler changed");
    if (item.quarantined && item.quarantined->message != item.message)
      report("byte-exact", item, "was quarantined changed");
  }

  void no_false_verdict(const Item& item) {
    if (!item.healthy || !item.quarantined || options_.retry.max_attempts) return;
    const auto& verdict = *item.quarantined;
    const bool many_kills =
        verdict.failure.failure_class == FailureClass::fatal && unclean_between(item.produced_at, verdict.at) >= 3;
    if (!many_kills && verdict.at - item.produced_at + trace_.clock_skew < options_.retry.max_age) {
      report("no-false-verdict", item, "is healthy, and was quarantined: " + verdict.why);
    }
  }

  void key_order(const std::vector<const Item*>& items) {
    // While anything of the lane is still to come, so are its repeats.
    const bool at_rest =
        std::ranges::all_of(items, [](const Item* item) { return item->committed_at && !item->waiting; });
    const Item* before = nullptr;
    for (const Item* item : items) {
      if (item->condemned || item->redriven) continue;
      if (before != nullptr && item->handled()) {
        if (!before->handled() || first_success(*before)->order > first_success(*item)->order) {
          report("key-order", *item, fmt::format("succeeded before offset {}", before->offset));
        } else if (at_rest && before->calls.back().order > item->calls.back().order) {
          report("key-order", *before, fmt::format("was delivered after the last delivery of offset {}", item->offset));
        }
      }
      before = item;
    }
  }

  void no_block(const std::vector<const Item*>& items, const IdleClock& clock) {
    if (options_.ordering == Ordering::partition || std::ranges::any_of(items, &Item::redriven)) return;
    Time lane_free{};
    for (const Item* item : items) {
      const Time quarantined = item->quarantined ? item->quarantined->at : trace_.end;
      const Time started = item->calls.empty() ? quarantined : item->calls.front().start;
      const Duration waited = clock.at(started) - clock.at(std::max(lane_free, item->produced_at));
      if (waited > kLongestIdleWait)
        report("no-block", *item, "waited " + core::spoken(waited) + " for records of other keys");
      const bool unfinished = item->calls.empty() || item->waiting || (!item->handled() && !item->quarantined);
      lane_free = std::max({lane_free, item->calls.empty() ? Time{} : item->calls.back().end,
                            unfinished || item->quarantined ? quarantined : Time{}});
    }
  }

  void bounded_attempts(const Item& item) {
    for (std::size_t i = 1; i < item.calls.size(); ++i) {
      const Call& before = item.calls[i - 1];
      const Call& call = item.calls[i];
      const std::uint32_t forgivable = unclean_between(before.start, call.start) > 0 ? options_.retry.quick : 0;
      if (call.attempt + forgivable < before.attempt) {
        report("bounded-attempts", item, fmt::format("went from attempt {} back to {}", before.attempt, call.attempt));
      }
      if (call.attempt > options_.retry.max_attempts.value_or(UINT32_MAX))
        report("bounded-attempts", item, "passed max_attempts");
    }
  }

  /// A finished record comes again only after something unclean.
  void no_repeats(const Item& item) {
    for (std::size_t i = 1; i < item.calls.size(); ++i) {
      const Call& before = item.calls[i - 1];
      if (unclean_between(before.start, item.calls[i].start) > 0) continue;
      if (before.succeeded) report("clean-handover", item, "was handled, and came again");
      if (item.quarantined && before.start <= item.quarantined->at && item.quarantined->at < item.calls[i].start &&
          unclean_between(item.produced_at, before.start) == 0) {
        report("no-loop", item, "was quarantined, and came again");
      }
    }
  }

  const Trace& trace_;
  const Options& options_;
  std::vector<Time> unclean_;
  std::vector<Violation> found_;
};

}  // namespace

bool Trace::Item::handled() const { return first_success(*this) != nullptr; }

std::vector<Violation> check(const Trace& trace, const Options& options) { return Checkers(trace, options).run(); }

}  // namespace lazaret::testing
