#include "watch/isolate.hpp"

#include <fmt/format.h>

#include <thread>

#include "cases/desk.hpp"
#include "core/notices.hpp"
#include "core/try.hpp"
#include "watch/ledger.hpp"
#include "watch/redirection.hpp"

namespace lazaret::watch {
namespace {

/// The commit's metadata. The offset follows it, because on RocketMQ metadata outlasts its commit.
constexpr std::string_view kIsolatedMark = "lazaret-isolated";
constexpr std::size_t kIsolatedShown = 20;
constexpr auto kMemberPoll = std::chrono::milliseconds(50);

class Isolator {
 public:
  Isolator(broker::Cluster& cluster, const IsolateRequest& request, Keeper& keeper,
           const std::function<void(std::string_view)>& say)
      : cluster_(cluster), request_(request), keeper_(keeper), say_(say) {}

  Result<Isolation> run() {
    LAZARET_TRY(locate());
    if (const auto may = cluster_.can_redirect(request_.where); !may) result_.why_stop = may.error().message;
    if (result_.outcome == Isolation::Outcome::already_done) {
      LAZARET_TRY(finish_earlier_run());
      return result_;
    }
    LAZARET_TRY(may_commit(cluster_, request_.group, topic_.name));
    if (request_.execute && result_.members > 0) LAZARET_TRY(confirm_stall());
    LAZARET_TRY(save());
    if (!request_.execute) return result_;
    LAZARET_TRY(result_.why_stop.empty() ? redirect() : commit_when_empty());
    result_.outcome = Isolation::Outcome::freed;
    return result_;
  }

 private:
  [[nodiscard]] std::string place() const {
    return fmt::format("{}[{}]", request_.where.topic,
                       broker::spelled(request_.where.partition, cluster_.queue_name(request_.where.partition)));
  }

  [[nodiscard]] broker::Commit goal() const {
    return {.offset = result_.resume_at, .metadata = fmt::format("{} {}", kIsolatedMark, result_.resume_at)};
  }

  Result<std::size_t> members() {
    LAZARET_ASSIGN(const auto groups, cluster_.describe_groups({&request_.group, 1}));
    return groups.front().members.size();
  }

  Result<std::optional<broker::Commit>> commit() {
    LAZARET_ASSIGN(const auto commits, cluster_.committed(request_.group, {&request_.where, 1}));
    return commits.front();
  }

  Result<> locate() {
    LAZARET_ASSIGN(topic_, cluster_.topic(request_.where.topic));
    LAZARET_TRY(need_partition(cluster_, topic_, request_.where.partition));
    LAZARET_ASSIGN(result_.members, members());
    LAZARET_ASSIGN(const auto now, commit());
    LAZARET_ASSIGN(const auto ranges, cluster_.offsets({&request_.where, 1}));
    held_ = ranges.front();
    if (!now) LAZARET_TRY(allow_no_commit());
    result_.first = result_.resume_at = now ? now->offset : held_.begin;
    if (now && (request_.through ? *request_.through < now->offset : was_isolated(*now))) {
      result_.outcome = Isolation::Outcome::already_done;
    } else if (result_.first < held_.begin || result_.first > held_.end) {
      return fail(fmt::format(
          "group {} is at offset {} of {}, which holds offsets from {} up to {}, so there is nothing to "
          "save. Reset it with {}",
          request_.group, result_.first, place(), held_.begin, held_.end, cluster_.dialect().reset_offsets));
    } else if (request_.through && (*request_.through >= held_.end || *request_.through < result_.first)) {
      return fail(fmt::format("--through is {}, and {} can be read from offset {} to {}", *request_.through, place(),
                              result_.first, held_.end - 1),
                  Error::Kind::usage);
    }
    return {};
  }

  /// A consumer that fails on a partition's very first record has nothing to commit.
  Result<> allow_no_commit() {
    LAZARET_ASSIGN(const auto all, cluster_.all_commits({&request_.group, 1}));
    const bool exists = result_.members > 0 || (all.front() && !all.front()->empty()) ||
                        std::ranges::contains(cluster_.groups().value_or(std::vector<std::string>{}), request_.group);
    if (exists && request_.through) return {};
    const auto advice = exists ? fmt::format("If it is stuck on the first record, add --through {}", held_.begin)
                               : "There is no such group; check its name";
    return fail(fmt::format("group {} has no commit on {}. {}", request_.group, place(), advice),
                Error::Kind::not_found);
  }

  Result<> confirm_stall() {
    if (!request_.wait && !result_.why_stop.empty()) {
      return fail(
          fmt::format("group {} has {} member(s), and {}, so its "
                      "consumers must stop once. Nothing was changed.\n"
                      "To keep that stop short, run this again with --wait, and stop them when it says so",
                      request_.group, result_.members, result_.why_stop));
    }
    if (request_.through || request_.confirm <= Duration{}) return {};
    say_(fmt::format("Checking for {} that {} stands still at offset {}.", core::spoken(request_.confirm), place(),
                     result_.first));
    for (const auto until = std::chrono::steady_clock::now() + request_.confirm;
         std::chrono::steady_clock::now() < until;) {
      std::this_thread::sleep_for(kMemberPoll);
      LAZARET_ASSIGN(const auto count, members());
      LAZARET_ASSIGN(const auto now, commit());
      if (!now || now->offset != result_.first)
        return fail(fmt::format("{} is not stuck: the commit of group {} has moved on from {}. Nothing was changed",
                                place(), request_.group, result_.first));
      if (count == 0) break;
    }
    return {};
  }

  Result<> save() {
    Batcher batcher(keeper_);
    const broker::OffsetRange range{.begin = result_.first,
                                    .end = request_.through ? *request_.through + 1 : held_.end};
    const Failure failure{
        .failure_class = FailureClass::data, .reason = "it was in the way of a stuck partition", .type = "isolated"};
    auto read = cluster_.read(request_.where, range, [&](broker::StoredRecord&& record) {
      ++result_.records;
      result_.resume_at = record.offset + 1;
      if (result_.shown.size() < kIsolatedShown) result_.shown.push_back(record);
      if (request_.execute &&
          !batcher.add(envelope_of(std::move(record), topic_, request_.where.partition, request_.group, failure)))
        return false;
      return request_.through.has_value();
    });
    if (!read && read.error().kind == Error::Kind::damaged)
      read.error().message += "\nA batch that no client can read cannot be saved; see `lazaret skip`";
    LAZARET_TRY(read);
    LAZARET_TRY(batcher.finish());
    if (result_.records > 0) return {};
    return fail(fmt::format("nothing to isolate: {} holds no record from offset {}, where group {} is{}", place(),
                            result_.first, request_.group,
                            request_.through ? fmt::format(", to {}", *request_.through) : ""));
  }

  /// The commit goes only to just past the last record that was saved, and only from within what was saved.
  [[nodiscard]] Result<> need_within_saved(const std::optional<broker::Commit>& now) const {
    if (!now || (now->offset >= result_.first && now->offset < result_.resume_at)) return {};
    return fail(
        fmt::format("the commit of group {} on {} moved from {} to {} meanwhile, and was left there. What was "
                    "saved stays; discard its cases if the consumer has handled it",
                    request_.group, place(), result_.first, now->offset));
  }

  Result<> redirect() {
    LAZARET_ASSIGN(const auto now, commit());
    LAZARET_TRY(need_within_saved(now));
    LAZARET_TRY(cluster_.redirect(request_.group, request_.where, goal()));
    return await_redirection(cluster_, request_, result_.first, goal(), say_);
  }

  /// The broker may report an offset that the consumer has yet to hear of.
  Result<> finish_earlier_run() {
    LAZARET_ASSIGN(const auto now, commit());
    if (!result_.why_stop.empty() || result_.members == 0 || !now || !was_isolated(*now)) return {};
    if (request_.execute) return await_redirection(cluster_, request_, now->offset, *now, say_);
    say_("The consumer may not have taken that offset yet. With --execute, this waits until it has.");
    return {};
  }

  Result<> commit_when_empty() {
    const auto deadline = std::chrono::steady_clock::now() + request_.wait.value_or(Duration{});
    for (bool asked = false, moved = false;; std::this_thread::sleep_for(kMemberPoll)) {
      LAZARET_ASSIGN(const auto count, members());
      LAZARET_ASSIGN(const auto now, commit());
      if (now && (moved ? now->offset >= result_.resume_at : now->offset == result_.resume_at && was_isolated(*now)))
        return {};
      LAZARET_TRY(need_within_saved(now));
      if (count == 0) {
        auto outcome = cluster_.move_offsets(request_.group, {{request_.where, goal()}});
        // A member may have joined in between.
        if (!outcome && members().value_or(0) == 0) return outcome;
        // It is read back, because a leaving RocketMQ member's last commit may land after ours.
        if (outcome && !std::exchange(moved, true)) continue;
        if (outcome) return {};
      } else if (request_.wait && !std::exchange(asked, true)) {
        say_(
            fmt::format("Saved {} record(s). Now stop all {} member(s) of group {}; the commit follows as soon as the "
                        "last has left.",
                        result_.records, count, request_.group));
      }
      if (std::chrono::steady_clock::now() >= deadline || !request_.keep_waiting()) {
        return fail(
            fmt::format("group {} still has members, so its commit was not moved. What was saved stays, and running "
                        "this again is harmless",
                        request_.group));
      }
    }
  }

  broker::Cluster& cluster_;
  const IsolateRequest& request_;
  Keeper& keeper_;
  const std::function<void(std::string_view)>& say_;
  broker::TopicInfo topic_;
  broker::OffsetRange held_;
  Isolation result_;
};

}  // namespace

Result<> may_commit(broker::Cluster& cluster, const std::string& group, const std::string& topic) {
  LAZARET_ASSIGN(const auto on_group, cluster.group_rights(group));
  LAZARET_ASSIGN(const auto on_topic, cluster.topic_rights(topic));
  if (on_group.read && on_topic.read) return {};
  return fail(fmt::format("moving the commit of group {} needs the Read right on the group and on topic {}; an "
                          "administrator grants both with `{}`",
                          group, topic,
                          cluster.dialect().grant_command("Read", fmt::format("--group {} --topic {}", group, topic))),
              Error::Kind::denied);
}

bool was_isolated(const broker::Commit& commit) {
  return commit.metadata == kIsolatedMark || commit.metadata == fmt::format("{} {}", kIsolatedMark, commit.offset);
}

format::Envelope envelope_of(broker::StoredRecord record, const broker::TopicInfo& topic, std::int32_t partition,
                             const std::string& group, Failure failure) {
  const Time now = cases::present();
  return {.message = std::move(record.message),
          .origin = {.topic = topic.name,
                     .partition = partition,
                     .offset = record.offset,
                     .timestamp = record.timestamp,
                     .topic_id = topic.id,
                     .message_id = std::move(record.id)},
          .group = group,
          .history = {.first_failure = now, .last_failure = now, .failure = std::move(failure)}};
}

Result<Isolation> isolate(broker::Cluster& cluster, const IsolateRequest& request, Keeper& keeper,
                          const std::function<void(std::string_view)>& say) {
  return Isolator(cluster, request, keeper, say).run();
}

bool Batcher::add(format::Envelope envelope) {
  constexpr std::size_t kKeptAtOnce = 8 << 20;
  bytes_ += sizeof(envelope) + Bytes(envelope.message.value).value_or("").size();
  held_.push_back(std::move(envelope));
  return bytes_ < kKeptAtOnce ? outcome_.has_value() : finish().has_value();
}

Result<> Batcher::finish() {
  if (outcome_ && !held_.empty()) outcome_ = keeper_.keep(std::exchange(held_, {}));
  bytes_ = 0;
  return outcome_;
}

}  // namespace lazaret::watch
