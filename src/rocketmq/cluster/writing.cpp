// A broker may store requests that are under way together in any order. So each queue has one at a time, which is a
// batch where it can be.

#include <boost/endian/conversion.hpp>
#include <deque>

#include "core/try.hpp"
#include "rocketmq/cluster/queues.hpp"

namespace lazaret::rocketmq {
namespace {

/// A batch must fit the broker's limit for one message.
constexpr std::size_t kBatchBytes = 100 << 10;
constexpr std::size_t kBatchMessages = 500;

template <class Number>
void append_big_endian(std::string& bytes, Number number) {
  bytes.append(std::string_view(
      std::bit_cast<std::array<char, sizeof number>>(boost::endian::native_to_big(number)).data(), sizeof number));
}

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

}  // namespace

Result<> Queues::write(std::span<const broker::Outgoing> records) {
  std::map<broker::TopicPartition, Outbox> outboxes;
  for (const auto& [to, message] : records) {
    if (!outboxes.contains(to)) {
      LAZARET_ASSIGN(outboxes[to].queue, directory_.find(to));
    }
    LAZARET_ASSIGN(outboxes[to].payloads.emplace_back(), payload_of(message));
  }
  while (!outboxes.empty()) {
    std::vector<Parcel> round;
    round.reserve(outboxes.size());
    for (auto& [to, outbox] : outboxes) round.push_back(outbox.take());
    for (auto& sent : client_->send(std::move(round))) LAZARET_TRY(sent);
    std::erase_if(outboxes, [](const auto& each) { return each.second.payloads.empty(); });
  }
  return {};
}

}  // namespace lazaret::rocketmq
