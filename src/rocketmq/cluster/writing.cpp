// A broker may store requests that are under way together in any order. So each queue has one at a time, which is a
// batch where it can be.

#include <fmt/format.h>

#include <deque>
#include <thread>

#include "core/try.hpp"
#include "format/case_id.hpp"
#include "rocketmq/cluster/queues.hpp"
#include "rocketmq/wire/big_endian.hpp"

namespace lazaret::rocketmq {
namespace {

/// A batch must fit the broker's limit for one message.
constexpr std::size_t kBatchBytes = 100 << 10;
constexpr std::size_t kBatchMessages = 500;

std::size_t size_in_batch(const Payload& payload) {
  constexpr std::size_t kFields = 22;
  return kFields + payload.body.size() + payload.properties.size();
}

void append_to_batch(std::string& batch, const Payload& payload) {
  append_big_endian(batch, static_cast<std::uint32_t>(size_in_batch(payload)));
  append_big_endian(batch, std::uint64_t{0});  // The broker fills in the magic number and the checksum.
  append_big_endian(batch, payload.user_flag);
  append_big_endian(batch, static_cast<std::uint32_t>(payload.body.size()));
  batch += payload.body;
  append_big_endian(batch, static_cast<std::uint16_t>(payload.properties.size()));
  batch += payload.properties;
}

struct Outbox {
  Queue queue;
  std::deque<Payload> payloads{};
  std::int64_t taken = 0;  ///< How many the latest parcel held.
  std::int64_t end = 0;    ///< Past the last that was stored.

  Parcel take() {
    Parcel parcel{
        .broker = queue.shard.broker, .address = queue.shard.address, .topic = queue.topic, .queue = queue.id};
    // A batch has one flag of compression, and the broker adds its own properties to each message of it.
    constexpr std::size_t kBatchProperties = 16 << 10;
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < std::min(payloads.size(), kBatchMessages); ++count) {
      bytes += size_in_batch(payloads[count]);
      if (bytes > kBatchBytes || payloads[count].compressed || payloads[count].properties.size() > kBatchProperties)
        break;
    }
    parcel.batch = count > 1 && !queue.topic.starts_with(kRetryPrefix);
    taken = parcel.batch ? static_cast<std::int64_t>(count) : 1;
    if (!parcel.batch) {
      parcel.payload = std::move(payloads.front());
      payloads.pop_front();
      return parcel;
    }
    add_property(parcel.payload.properties, "WAIT", "true");
    for (; count > 0; --count, payloads.pop_front()) append_to_batch(parcel.payload.body, payloads.front());
    return parcel;
  }
};

std::string name_of(const Message& message) {
  const auto header = std::ranges::find(message.headers, format::kCaseHeader, &Header::name);
  return header != message.headers.end() ? "case " + header->value.value_or("") : "a message";
}

/// A broker acknowledges a message a moment before its queue shows it, and callers go on to ask where that ends.
void await_index(Client& client, const Outbox& outbox) {
  const auto deadline = std::chrono::steady_clock::now() + client.access().timeout;
  for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const auto reply = client.call(outbox.queue.shard.address, max_offset_call(outbox.queue.topic, outbox.queue.id));
    if (!reply || reply->number("offset").value_or(outbox.end) >= outbox.end) return;
  }
}

}  // namespace

Result<> Queues::write(std::span<const broker::Outgoing> records) {
  std::map<broker::TopicPartition, Outbox> outboxes;
  for (const auto& [to, message] : records) {
    if (!outboxes.contains(to)) {
      LAZARET_ASSIGN(outboxes[to].queue, directory_.find(to));
    }
    auto payload = payload_of(message);
    if (!payload)
      return fail(fmt::format("cannot write {} to {}: {}", name_of(message), to.topic, payload.error().message),
                  payload.error().kind);
    outboxes[to].payloads.push_back(std::move(*payload));
  }
  std::vector<Outbox*> busy;
  busy.reserve(outboxes.size());
  for (auto& [to, outbox] : outboxes) busy.push_back(&outbox);
  while (!busy.empty()) {
    std::vector<Parcel> round;
    round.reserve(busy.size());
    for (Outbox* outbox : busy) round.push_back(outbox->take());
    for (std::size_t i = 0; auto& sent : client_->send(std::move(round))) {
      LAZARET_ASSIGN(const auto first, sent);
      busy[i]->end = first + busy[i]->taken;
      ++i;
    }
    std::erase_if(busy, [](const Outbox* outbox) { return outbox->payloads.empty(); });
  }
  for (const auto& [to, outbox] : outboxes) await_index(*client_, outbox);
  return {};
}

}  // namespace lazaret::rocketmq
