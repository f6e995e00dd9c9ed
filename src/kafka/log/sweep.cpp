#include "kafka/log/sweep.hpp"

#include <algorithm>

namespace lazaret::kafka {
namespace {

/// Reading on for this long costs about as much as ending a load and beginning another.
constexpr std::size_t kLoadCostBytes = std::size_t{256} << 10U;

/// At this rate, what is read in vain takes about a fifth of a core.
constexpr std::size_t kWastedBytesAMicrosecond = 300;

constexpr std::size_t kMostSharers = 8;
constexpr Duration kLongestRest = std::chrono::seconds(1);

}  // namespace

Time Sweep::may_turn_at(std::size_t sharers) const {
  const Duration rest(wasted_ * std::min(sharers, kMostSharers) / kWastedBytesAMicrosecond);
  return turned_at_ + std::min(rest, kLongestRest);
}

Time Sweep::ready_at(std::size_t sharers) const {
  if (loading_ || wants_.empty()) return Time::max();
  return wants_.rbegin()->first >= cursor_ ? Time{} : may_turn_at(sharers);
}

std::int64_t Sweep::begin_load(Time now, std::size_t sharers) {
  if (now >= may_turn_at(sharers)) {
    turned_at_ = now;
    cursor_ = 0;
    wasted_ = 0;
  }
  ++loads_;
  loading_ = true;
  kept_ = gap_ = 0;
  return cursor_ = wants_.lower_bound(cursor_)->first;
}

bool Sweep::count(std::size_t bytes, bool kept, std::size_t share) {
  (kept ? kept_ : wasted_) += bytes;
  gap_ = kept ? 0 : gap_ + bytes;
  return kept_ < share && gap_ < kLoadCostBytes;
}

std::vector<Sweep::Want> Sweep::end_load(std::int64_t until) {
  std::vector<Want> missing;
  for (auto each = wants_.lower_bound(cursor_); each != wants_.end() && each->first < until;) {
    if (each->second.loads_before == loads_) {
      ++each;
      continue;
    }
    missing.push_back(each->second);
    each = wants_.erase(each);
  }
  loading_ = false;
  cursor_ = until;
  return missing;
}

}  // namespace lazaret::kafka
