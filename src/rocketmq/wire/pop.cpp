#include "rocketmq/wire/pop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/try.hpp"
#include "format/base64.hpp"
#include "format/words.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr std::int32_t kFifoReviveQueue = 999;

/// A filtered POP scans under a thousand offsets. This only keeps a wild one from taking memory.
constexpr std::int64_t kWidestLease = 1 << 20;

std::string milliseconds_of(Duration span) {
  return std::to_string(std::chrono::ceil<std::chrono::milliseconds>(span).count());
}

/// In a list of `<name> <value>;...`, whose names hold a space.
std::optional<std::int64_t> listed_number(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const auto item = format::take_until(list, ';');
    if (item.starts_with(name) && item.substr(name.size()).starts_with(' ')) {
      return format::number_from<std::int64_t>(item.substr(name.size() + 1));
    }
  }
  return std::nullopt;
}

}  // namespace

Call pop_call(const Reading& reading, const Pop& pop) {
  return {.request = Request::pop,
          .fields = {{"bname", reading.broker},
                     {"bornTime", std::to_string(format::epoch_ms(pop.sent))},
                     {"consumerGroup", reading.group},
                     {"exp", pop.tags},
                     {"expType", "TAG"},
                     {"initMode", "0"},  // A queue that is new to the group is read from its start.
                     {"invisibleTime", milliseconds_of(pop.invisible)},
                     {"maxMsgNums", std::to_string(pop.count)},
                     {"order", pop.fifo ? "true" : "false"},
                     {"pollTime", milliseconds_of(pop.wait)},
                     {"queueId", std::to_string(pop.queue)},
                     {"topic", reading.topic}}};
}

// A retried message bears its lease in a property, but a producer can have copied that property from another message.
// So every lease comes from the reply's own lists.
Result<std::vector<Popped>> read_popped(const Frame& reply) {
  LAZARET_ASSIGN(const auto messages, read_stored(reply.body));
  std::vector<Popped> popped;
  popped.reserve(messages.size());
  Lease lease{.popped_ms = reply.number("popTime").value_or(0),
              .invisible_ms = reply.number("invisibleTime").value_or(0),
              .revive_queue = static_cast<std::int32_t>(reply.number("reviveQid").value_or(0))};
  const auto counts = reply.text("orderCountInfo");
  for (auto queues = reply.text("msgOffsetInfo"); !queues.empty();) {
    auto offsets = format::take_until(queues, ';');
    lease.retry_kind = format::number_from<std::int32_t>(format::take_until(offsets, ' ')).value_or(0);
    lease.queue = format::number_from<std::int32_t>(format::take_until(offsets, ' ')).value_or(-1);
    lease.start =
        listed_number(reply.text("startOffsetInfo"), fmt::format("{} {}", lease.retry_kind, lease.queue)).value_or(-1);
    while (!offsets.empty() && popped.size() < messages.size() && lease.start >= 0) {
      const Stored& next = messages[popped.size()];
      const auto offset = format::number_from<std::int64_t>(format::take_until(offsets, ','));
      if (next.queue != lease.queue || next.offset != offset) continue;
      if (next.offset < lease.start || next.offset - lease.start > kWidestLease) break;
      // A producer may set the count of its own message, so it holds only in the retry topic.
      std::int64_t lapses = lease.retry_kind == 0 ? 0 : std::max(next.redeliveries, 1U);
      if (counts.contains('%'))
        lapses = listed_number(counts, fmt::format("0 qo{}%{}", lease.queue, next.offset)).value_or(0);
      popped.push_back({.stored = next, .lease = lease, .lapses = static_cast<std::uint32_t>(lapses)});
    }
  }
  if (popped.size() < messages.size())
    return fail("a reply holds a message that it does not list", Error::Kind::damaged);
  return popped;
}

Call change_call(const Reading& reading, const Lease& lease, std::int64_t offset, Duration invisible) {
  const auto topic = lease.retry_kind == 0 ? reading.topic
                                           : fmt::format("%RETRY%{}{}{}", reading.group,
                                                         lease.retry_kind == 1 ? '_' : '+', reading.topic);
  return {
      .request = Request::change_invisible_time,
      .fields = {{"bname", reading.broker},
                 {"consumerGroup", reading.group},
                 {"extraInfo", fmt::format("{} {} {} {} {} {} {} {}", lease.start, lease.popped_ms, lease.invisible_ms,
                                           lease.revive_queue, lease.retry_kind, reading.broker, lease.queue, offset)},
                 {"invisibleTime", milliseconds_of(invisible)},
                 {"offset", std::to_string(offset)},
                 {"queueId", std::to_string(lease.queue)},
                 {"topic", topic}}};
}

Lease changed_lease(Lease lease, std::int64_t offset, const Frame& reply) {
  if (lease.revive_queue == kFifoReviveQueue) return lease;
  lease.start = offset;
  lease.popped_ms = reply.number("popTime").value_or(0);
  lease.invisible_ms = reply.number("invisibleTime").value_or(0);
  lease.revive_queue = static_cast<std::int32_t>(reply.number("reviveQid").value_or(0));
  return lease;
}

void Acks::add(const Reading& reading, const Lease& lease, std::int64_t offset) {
  if (&reading != reading_ || lease != lease_) {
    close_group();
    reading_ = &reading;
    lease_ = lease;
  }
  const auto bit = static_cast<std::size_t>(offset - lease.start);
  if (bit / 8 >= bits_.size()) bits_.resize((bit / 8) + 1);
  bits_[bit / 8] = static_cast<char>(static_cast<unsigned char>(bits_[bit / 8]) | (1U << (bit % 8)));
}

void Acks::close_group() {
  if (bits_.empty()) return;
  // The names of topics and groups have been checked, and need no escapes.
  fmt::format_to(std::back_inserter(groups_),
                 R"({}{{"c":"{}","t":"{}","r":"{}","so":{},"q":{},"rq":{},"pt":{},"it":{},"b":"{}"}})",
                 groups_.empty() ? "" : ",", reading_->group, reading_->topic, lease_.retry_kind, lease_.start,
                 lease_.queue, lease_.revive_queue, lease_.popped_ms, lease_.invisible_ms,
                 format::to_base64(std::exchange(bits_, {})));
}

Call Acks::take() {
  close_group();
  return {.request = Request::batch_ack,
          .body = fmt::format(R"({{"brokerName":{:?},"acks":[{}]}})", reading_->broker, std::exchange(groups_, {}))};
}

}  // namespace lazaret::rocketmq
