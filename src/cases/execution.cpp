#include "cases/execution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cases/collect.hpp"
#include "cases/outcomes.hpp"
#include "cases/ownership.hpp"
#include "cases/pages.hpp"
#include "cases/sender.hpp"
#include "clock/clock.hpp"
#include "core/token_bucket.hpp"

namespace lazaret::cases {
namespace {

using namespace std::chrono_literals;

constexpr auto kWatchInterval = 500ms;
constexpr auto kVerdictPoll = 50ms;
constexpr double kBatchSeconds = 0.1;

class Execution {
 public:
  Execution(const Desk& desk, const Plan& plan, std::vector<Route> routes, const Pace& pace, std::int64_t entry,
            std::stop_token stop)
      : desk_(desk),
        plan_(plan),
        routes_(std::move(routes)),
        pace_(pace),
        sender_(desk, plan, entry),
        bucket_(pace.rate),
        stop_(std::move(stop)) {}

  /// Gives the reason for which it stopped by itself, or nothing.
  Result<std::string> run(std::int64_t pending) {
    total_ = pending;
    LAZARET_TRY(sender_.prepare(routes_));
    LAZARET_ASSIGN(failed_before_, count_failed());
    if (pace_.first > 0) {
      LAZARET_TRY(send_until(pace_.first, 0));
      LAZARET_TRY(await_verdicts(done_ < total_));
      if (failures_ > 0) return fmt::format("{} of the first {} failed again", failures_, written_);
      if (done_ >= total_ || halted_) return "";
    }
    LAZARET_TRY(send_until(total_, pace_.max_failures));
    if (failures_ <= pace_.max_failures) LAZARET_TRY(await_verdicts(false));
    return failures_ > pace_.max_failures ? fmt::format("{} of {} failed again", failures_, written_) : "";
  }

 private:
  Result<> send_until(std::int64_t goal, std::int64_t failures_allowed) {
    const auto batch =
        static_cast<std::int64_t>(std::clamp(pace_.rate * kBatchSeconds, 1.0, static_cast<double>(kPageRows)));
    while (written_ < goal && done_ < total_ && !halted_ && failures_ <= failures_allowed) {
      const std::int64_t size = std::min({batch, goal - written_, total_ - done_});
      LAZARET_TRY(await_tokens(size));
      if (halted_) break;
      LAZARET_ASSIGN(const auto sent, sender_.send(size));
      halted_ = sent.halted;
      written_ += sent.written;
      done_ = sent.written + sent.skipped == 0 && !halted_ ? total_ : done_ + sent.written + sent.skipped;
      desk_.progress("redriving", done_, total_);
      if (clock_.now() >= next_watch_) LAZARET_TRY(watch());
    }
    return {};
  }

  /// A batch is paid for afterwards, so that the time it takes to write counts towards the wait for the next.
  Result<> await_tokens(std::int64_t count) {
    halted_ = stop_.stop_requested();
    while (!halted_ && bucket_.available(clock_.now()) == 0) {
      const Duration pause = bucket_.next() - clock_.now();
      std::this_thread::sleep_for(std::min<Duration>(pause, kWatchInterval));
      if (pause > kWatchInterval) LAZARET_TRY(notice_halt());
    }
    bucket_.spend(count);
    return {};
  }

  /// Whoever pauses a plan may want to resume it at once, and can only when we have let go of it.
  Result<> notice_halt() {
    LAZARET_ASSIGN(const auto plan, find_plan(desk_, plan_.id));
    halted_ = halted_ || plan.state != PlanState::running || stop_.stop_requested();
    return {};
  }

  Result<std::int64_t> count_failed() {
    return desk_.db().integer("SELECT count(*) FROM deliveries WHERE plan = $1 AND outcome = 'failed'", {plan_.id});
  }

  /// Looks for failures, and checks that no other store has taken over.
  Result<> watch() {
    LAZARET_ASSIGN(const auto sources, all_sources(desk_));
    CollectRequest request;
    for (const Source& source : sources) {
      if (std::ranges::contains(routes_, source.id, &Route::source) && desk_.cluster->topic(source.topic))
        request.topics.push_back(source.topic);
    }
    LAZARET_TRY(read_receipts(desk_));
    if (!request.topics.empty()) {
      LAZARET_ASSIGN(const auto collected, collect(desk_, request));
      for (const auto& each : collected) {
        if (!each.owner.empty())
          return fail(fmt::format("another case store has taken {} over: {}", each.topic, each.owner));
      }
    }
    LAZARET_ASSIGN(const auto failed, count_failed());
    failures_ = failed - failed_before_;
    next_watch_ = clock_.now() + kWatchInterval;
    return {};
  }

  /// Whether any of the failing groups is known to have a member. Nothing if none of them is known at all.
  std::optional<bool> has_listener() {
    std::set<std::string> names;
    for (const Route& route : routes_) names.insert(route.consumer_group);
    if (names.contains("")) return std::nullopt;
    const auto groups = desk_.cluster->describe_groups(std::vector(names.begin(), names.end()));
    if (!groups) return std::nullopt;
    return std::ranges::any_of(*groups, [](const broker::GroupInfo& group) { return !group.members.empty(); });
  }

  using Marks = std::vector<std::tuple<std::string, broker::TopicPartition, std::int64_t>>;

  Result<Marks> foreign_ends() {
    Marks marks;
    for (const auto& [group, written] : sender_.foreign()) {
      const std::vector partitions(written.begin(), written.end());
      LAZARET_ASSIGN(const auto ranges, desk_.cluster->offsets(partitions));
      for (std::size_t i = 0; i < partitions.size(); ++i) marks.emplace_back(group, partitions[i], ranges[i].end);
    }
    return marks;
  }

  /// A group without Lazaret gives no receipts. Once it has committed past a record, any dead letter of it is written.
  Result<bool> has_verdicts(Marks& marks) {
    const bool foreign = !sender_.foreign().empty();
    std::erase_if(marks, [&](const auto& mark) {
      const auto& [group, partition, end] = mark;
      if (group.empty()) return false;
      const auto commits = desk_.cluster->committed(group, {&partition, 1});
      return commits && commits->front() && commits->front()->offset >= end;
    });
    LAZARET_TRY(watch());
    if (foreign) return marks.empty();
    LAZARET_ASSIGN(const bool unanswered, has_outcome(desk_, plan_.id, Outcome::sent));
    return !unanswered;
  }

  Result<> await_verdicts(bool more_to_send) {
    const auto listener = has_listener();
    if (listener == false) {
      desk_.log(LogLevel::warning, "the group has no members, so there is no verdict to wait for");
      return watch();
    }
    if (written_ == 0 || halted_ || (!listener && !more_to_send)) return watch();
    LAZARET_ASSIGN(auto marks, foreign_ends());
    for (const Time deadline = clock_.now() + pace_.wait;; std::this_thread::sleep_for(kVerdictPoll)) {
      LAZARET_ASSIGN(const bool answered, has_verdicts(marks));
      LAZARET_TRY(notice_halt());
      if (answered || halted_ || (more_to_send && failures_ > 0)) return {};
      if (clock_.now() >= deadline) break;
    }
    if (more_to_send)
      desk_.log(LogLevel::info, fmt::format("none of the first {} has failed again so far; going on", written_));
    return {};
  }

  const Desk& desk_;
  const Plan& plan_;
  std::vector<Route> routes_;
  const Pace& pace_;
  Sender sender_;
  core::TokenBucket bucket_;
  std::stop_token stop_;
  Clock clock_;
  Time next_watch_ = clock_.now() + kWatchInterval;
  std::int64_t total_ = 0;
  std::int64_t done_ = 0;
  std::int64_t written_ = 0;
  std::int64_t failed_before_ = 0;
  std::int64_t failures_ = 0;
  bool halted_ = false;
};

}  // namespace

Result<std::string> send_plan(const Desk& desk, const Plan& plan, const Pace& pace, std::int64_t entry,
                              const std::stop_token& stop) {
  LAZARET_ASSIGN(auto routes, routes_of(desk, plan));
  // Another store may have taken over while the plan was queued.
  for (const Route& route : routes) LAZARET_TRY(need_ownership(desk, route.source));
  LAZARET_ASSIGN(const auto pending, count_unsent(desk, plan.id));
  return Execution(desk, plan, std::move(routes), pace, entry, stop).run(pending);
}

Result<std::int64_t> count_unsent(const Desk& desk, const std::string& plan) {
  return desk.db().integer("SELECT count(*) FROM deliveries WHERE plan = $1 AND outcome IN ('pending', 'sending')",
                           {plan});
}

}  // namespace lazaret::cases
