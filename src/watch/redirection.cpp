#include "watch/redirection.hpp"

#include <fmt/format.h>

#include <thread>

#include "clock/clock.hpp"
#include "core/try.hpp"

namespace lazaret::watch {
namespace {

/// A Java consumer's idle pull is held for up to 20 s, and only its next one brings the news.
constexpr Duration kTimeToFollow = std::chrono::seconds(35);
constexpr Duration kQuietWait = std::chrono::seconds(1);
constexpr auto kFollowPoll = std::chrono::milliseconds(100);

constexpr std::string_view kRestartAdvice =
    "A Java consumer that holds over 1,000 messages of a queue does not pull: restart that one, and it goes on from "
    "there";

}  // namespace

Result<> await_redirection(broker::Cluster& cluster, const IsolateRequest& request, std::int64_t saved_from,
                           const broker::Commit& goal, const std::function<void(std::string_view)>& say) {
  const Clock clock;
  const Time began = clock.now();
  std::optional<Time> followed;
  for (bool told = false;; std::this_thread::sleep_for(kFollowPoll)) {
    LAZARET_ASSIGN(const auto groups, cluster.describe_groups({&request.group, 1}));
    LAZARET_ASSIGN(const auto commits, cluster.committed(request.group, {&request.where, 1}));
    const std::int64_t offset = commits.front().value_or(broker::Commit{.offset = -1}).offset;
    if (offset > goal.offset || (offset == goal.offset && groups.front().members.empty())) return {};
    if (offset < saved_from) {
      return fail(
          fmt::format("the offset of group {} went back to {} meanwhile, and was left there. What was saved stays",
                      request.group, offset));
    }
    if (offset < goal.offset) {
      // A commit that was under way has undone it.
      followed.reset();
      LAZARET_TRY(cluster.redirect(request.group, request.where, goal));
    } else if (!followed) {
      LAZARET_ASSIGN(const bool has, cluster.has_followed(request.group, request.where, goal.offset));
      if (has) followed = clock.now();
    } else if (clock.now() - *followed >= request.confirm) {
      return {};  // The next record is not there yet, or is in the way too.
    }
    if (followed) continue;
    if (clock.now() - began >= request.wait.value_or(kTimeToFollow) || !request.keep_waiting()) {
      return fail(
          fmt::format("the record is saved and the broker has offset {}, but no consumer of group {} has taken that "
                      "yet, so the queue is still stuck. {}",
                      goal.offset, request.group, kRestartAdvice));
    }
    if (clock.now() - began >= kQuietWait && !std::exchange(told, true)) {
      say(fmt::format("Saved. The consumer gets offset {} with its next pull, within about 20 s. {}.", goal.offset,
                      kRestartAdvice));
    }
  }
}

}  // namespace lazaret::watch
