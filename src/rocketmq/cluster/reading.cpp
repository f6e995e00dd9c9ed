#include <fmt/format.h>

#include "core/try.hpp"
#include "rocketmq/cluster/dead_letters.hpp"
#include "rocketmq/cluster/queues.hpp"

namespace lazaret::rocketmq {
namespace {

/// A broker gives no more at once, unless it is set to.
constexpr std::int64_t kLargestPull = 32;
constexpr std::int64_t kPullsAtOnce = 32;
constexpr std::size_t kPulledBytesAtOnce = 8 << 20;

Addressed pull_of(const Queue& queue, std::int64_t offset, std::int64_t count) {
  return {.address = queue.shard.address,
          .call = {.request = Request::pull,
                   .fields = {{"consumerGroup", kToolsGroup},
                              {"topic", queue.topic},
                              {"queueId", std::to_string(queue.id)},
                              {"queueOffset", std::to_string(offset)},
                              {"maxMsgNums", std::to_string(count)},
                              {"sysFlag", "4"},  // It brings its own subscription, commits nothing, and does not wait.
                              {"commitOffset", "0"},
                              {"suspendTimeoutMillis", "0"},
                              {"subscription", "*"},
                              {"subVersion", "0"},
                              {"expressionType", "TAG"},
                              {"bname", queue.shard.broker}}}};
}

/// The messages borrow from the reply.
Result<std::vector<Stored>> pulled_in(const Result<Frame>& reply, const Queue& queue, std::int64_t offset) {
  if (reply && reply->code == Reply::ok) return read_stored(reply->body);
  if (reply && (reply->code == Reply::nothing_to_pull || reply->code == Reply::pull_again)) return {};
  if (reply && reply->code == Reply::offset_moved)
    return fail(fmt::format("{} no longer holds offset {}", queue.name(), offset), Error::Kind::not_found);
  if (!queue.shard.readable) {
    return fail(
        fmt::format(
            "{0} is write-only. Have an administrator run: mqadmin updateTopicPerm -n NAMESRV -c {1} -t '{2}' -p 6",
            queue.name(), queue.shard.cluster, queue.topic),
        Error::Kind::denied);
  }
  return std::unexpected(
      expect_ok(reply, {.action = "read " + queue.name(),
                        .right = fmt::format("Sub on Topic:{} and Group:{}", queue.topic, kToolsGroup)})
          .error());
}

/// Offsets have no gaps, so several pulls can be under way. It starts with one, for those who want the first record
/// only.
class Puller {
 public:
  Puller(Client& client, const Queue& queue, broker::OffsetRange range)
      : client_(client), queue_(queue), left_(range) {}

  [[nodiscard]] bool done() const { return left_.begin >= left_.end; }

  /// The next messages, valid until the next call.
  Result<std::vector<Stored>> next() {
    std::vector<Addressed> calls;
    for (std::int64_t at = left_.begin; at < left_.end && std::ssize(calls) < pulls_; at += stride_)
      calls.push_back(pull_of(queue_, at, std::min(stride_, left_.end - at)));
    replies_ = client_.call_all(std::move(calls));
    std::vector<Stored> all;
    std::size_t largest = 1;
    for (const auto& reply : replies_) {
      LAZARET_ASSIGN(auto some, pulled_in(reply, queue_, left_.begin));
      std::erase_if(some, [&](const Stored& each) { return each.offset < left_.begin || each.offset >= left_.end; });
      all.insert(all.end(), some.begin(), some.end());
      largest = std::max(largest, reply->body.size());
      const std::int64_t step = reply->number("nextBeginOffset").value_or(0) - left_.begin;
      if (step <= 0)
        return fail(fmt::format("{} gives nothing at offset {}, which it says it holds", queue_.name(), left_.begin));
      left_.begin += step;
      if (step == stride_) continue;
      // Large messages, and those that are read from disk, come fewer at a time. The later pulls began too far on.
      stride_ = std::min(step, kLargestPull);
      pulls_ = std::max<std::int64_t>(pulls_ / 2, 1);
      return all;
    }
    if (pulls_ == kPullsAtOnce && 2 * largest < kSmallReply) stride_ = std::min(2 * stride_, kLargestPull);
    pulls_ = std::clamp<std::int64_t>(static_cast<std::int64_t>(kPulledBytesAtOnce / largest), 1,
                                      std::min(4 * pulls_, kPullsAtOnce));
    return all;
  }

 private:
  static constexpr std::size_t kSmallReply = 16 << 10;

  Client& client_;
  const Queue& queue_;
  broker::OffsetRange left_;
  std::int64_t stride_ = kLargestPull;
  std::int64_t pulls_ = 1;
  std::vector<Result<Frame>> replies_;
};

broker::StoredRecord record_of(const Stored& stored) {
  return {.offset = stored.offset, .timestamp = stored.stored_at, .message = message_of(stored), .id = stored.id()};
}

}  // namespace

Result<> Queues::read(const broker::TopicPartition& from, broker::OffsetRange range,
                      const std::function<bool(broker::StoredRecord&&)>& each) {
  if (range.begin >= range.end) return {};
  LAZARET_ASSIGN(const auto queue, directory_.find(from));
  auto ranges = ranges_of({&queue, 1});
  LAZARET_ASSIGN(const auto held, ranges.front());
  if (range.begin < held.begin || range.begin > held.end) {
    return fail(
        fmt::format("{} holds offsets from {} up to {}, and not {}", queue.name(), held.begin, held.end, range.begin),
        Error::Kind::not_found);
  }
  for (Puller puller(*client_, queue, {.begin = range.begin, .end = std::min(range.end, held.end)}); !puller.done();) {
    LAZARET_ASSIGN(const auto messages, puller.next());
    std::vector<std::vector<Header>> origins(messages.size());
    if (queue.topic.starts_with(kDeadLetterPrefix)) {
      LAZARET_ASSIGN(origins, origins_of(*client_, directory_, queue, messages));
    }
    for (std::size_t i = 0; i < messages.size(); ++i) {
      auto record = record_of(messages[i]);
      std::ranges::move(origins[i], std::back_inserter(record.message.headers));
      if (!each(std::move(record))) return {};
    }
  }
  return {};
}

Result<std::vector<std::optional<std::int64_t>>> Queues::offsets_at(std::span<const broker::TopicPartition> partitions,
                                                                    Time time) {
  LAZARET_ASSIGN(const auto queues, directory_.find(partitions));
  const Time wanted = std::chrono::floor<std::chrono::milliseconds>(time);
  // A broker answers with the nearest message, and RocketMQ 4 with any of those that share a time. So aim just before.
  std::vector<Addressed> searches;
  for (const Queue& queue : queues) {
    searches.push_back({.address = queue.shard.address,
                        .call = {.request = Request::offset_at,
                                 .fields = {{"topic", queue.topic},
                                            {"queueId", std::to_string(queue.id)},
                                            {"timestamp", std::to_string(format::epoch_ms(wanted) - 1)}}}});
  }

  std::vector<Addressed> pulls;
  for (auto& reply : client_->call_all(std::move(searches))) {
    const Queue& queue = queues[pulls.size()];
    LAZARET_ASSIGN(const auto nearest, offset_in(std::move(reply), {.action = "search " + queue.name(),
                                                                    .right = "Get on Topic:" + queue.topic}));
    pulls.push_back(pull_of(queue, std::max<std::int64_t>(nearest, 0), 1));
  }
  std::vector<std::optional<std::int64_t>> offsets;
  for (const auto& reply : client_->call_all(std::move(pulls))) {
    const Queue& queue = queues[offsets.size()];
    auto& offset = offsets.emplace_back();
    if (reply && reply->code == Reply::offset_moved) continue;
    LAZARET_ASSIGN(const auto found, pulled_in(reply, queue, 0));
    if (found.empty()) continue;
    if (found.front().stored_at >= wanted) {
      offset = found.front().offset;
      continue;
    }
    LAZARET_TRY(
        read(queue.where(), {.begin = found.front().offset + 1, .end = INT64_MAX}, [&](broker::StoredRecord&& record) {
          if (record.timestamp >= wanted) offset = record.offset;
          return !offset;
        }));
  }
  return offsets;
}

}  // namespace lazaret::rocketmq
