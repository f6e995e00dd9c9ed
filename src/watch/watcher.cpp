#include "watch/watcher.hpp"

#include <algorithm>
#include <thread>

#include "core/try.hpp"

namespace lazaret::watch {

using namespace std::chrono_literals;

Head read_head(broker::Cluster& cluster, const broker::TopicPartition& where, broker::OffsetRange range) {
  Head head;
  const auto read = cluster.read(where, range, [&](broker::StoredRecord&& record) {
    head.record = std::move(record);
    return false;
  });
  if (!read) head.error = read.error();
  return head;
}

Result<> Watcher::pass() {
  constexpr Duration kReadingTime = 1s;
  auto seen = survey(cluster_, scope_, halt_of_);
  if (!seen) {
    tracker_.interrupt();
    return std::unexpected(seen.error());
  }
  troubles_ = std::move(seen->troubles);
  surveyed_at_ = clock_.now();
  tracker_.observe(std::move(seen->partitions), surveyed_at_);
  for (const auto& question : tracker_.questions()) {
    tracker_.answer(question, read_head(cluster_, question.where, question.range));
    if (clock_.now() - surveyed_at_ > kReadingTime) break;
  }
  return {};
}

Result<> Watcher::watch_window(const std::function<void(Duration watched)>& after_each) {
  LAZARET_TRY(pass());
  if (!troubles_.empty()) return std::unexpected(troubles_.front());
  const auto is_settled = [](const Reading& each) { return each.status == Diagnosis::ok; };
  if (std::ranges::all_of(readings(), is_settled)) return {};
  const Duration step = std::clamp<Duration>(window_ / 5, 100ms, 2s);
  for (const Time first = surveyed_at_; surveyed_at_ - first < window_;) {
    after_each(surveyed_at_ - first);
    std::this_thread::sleep_for(std::min(surveyed_at_ + step, first + window_) - clock_.now());
    LAZARET_TRY(pass());
  }
  return {};
}

}  // namespace lazaret::watch
