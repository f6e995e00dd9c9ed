#include "server/api/memo.hpp"

#include <algorithm>

#include "clock/clock.hpp"

namespace lazaret::api {
namespace {

constexpr std::size_t kAnswersKept = 64;
constexpr auto kQuickAnswer = std::chrono::milliseconds(3);
constexpr auto kStaleAfter = std::chrono::seconds(30);
constexpr auto kStaleIfUnchangedAfter = std::chrono::hours(1);

/// It grows with each new case and each person's action, though not with a consumer's verdict.
Result<std::int64_t> store_version(const cases::Desk& desk) {
  return desk.db().integer(
      "SELECT coalesce((SELECT max(seq) FROM cases), 0) + coalesce((SELECT max(seq) FROM audit), 0)");
}

}  // namespace

Result<Memo::Answer> Memo::work_out(const cases::Desk& desk, const std::string& question, const Work& work) {
  const Time began = now();
  LAZARET_ASSIGN(const auto version, store_version(desk));
  LAZARET_ASSIGN(const auto size, desk.db().integer("SELECT max(seq) FROM cases"));
  LAZARET_ASSIGN(auto value, work(desk));
  const Entry entry{.answer = {.value = std::make_shared<app::Value>(std::move(value)), .as_of = began},
                    .took = now() - began,
                    .version = version};
  const std::scoped_lock lock(mutex_);
  entries_.erase(question);
  if (size < kLargeStore || entry.took < kQuickAnswer || began <= forgot_at_) return entry.answer;
  if (entries_.size() >= kAnswersKept)
    entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.answer.as_of; }));
  entries_[question] = entry;
  return entry.answer;
}

Result<Memo::Answer> Memo::get(const cases::Desk& desk, const std::string& question, Work work) {
  LAZARET_ASSIGN(const auto version, store_version(desk));
  std::unique_lock lock(mutex_);
  answered_.wait(lock, [&] { return !awaited_.contains(question); });
  const auto known = entries_.find(question);
  const Duration age = known != entries_.end() ? now() - known->second.answer.as_of : Duration::max();
  if (age > kStaleIfUnchangedAfter || (age > kStaleAfter && known->second.version != version)) {
    awaited_.insert(question);
    lock.unlock();
    const std::shared_ptr<void> at_the_end(nullptr, [&](void*) {
      const std::scoped_lock again(mutex_);
      awaited_.erase(question);
      answered_.notify_all();
    });
    return work_out(desk, question, work);
  }
  if (age > std::max<Duration>(5 * known->second.took, std::chrono::seconds(1)) &&
      (!refreshing_.valid() || refreshing_.wait_for(Duration{}) == std::future_status::ready)) {
    refreshing_ = std::async(std::launch::async, [this, question, work = std::move(work)] {
      const auto own = desks_.borrow();
      if (own && *own && work_out(**own, question, work)) return;
      // The next to ask meets the error.
      const std::scoped_lock again(mutex_);
      entries_.erase(question);
    });
  }
  return known->second.answer;
}

void Memo::forget() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
  forgot_at_ = now();
}

}  // namespace lazaret::api
