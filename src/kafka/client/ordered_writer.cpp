#include "kafka/client/ordered_writer.hpp"

#include <fmt/format.h>

#include <array>

#include "core/try.hpp"
#include "kafka/client/errors.hpp"
#include "kafka/client/messages.hpp"

namespace lazaret::kafka {
namespace {

constexpr std::size_t kLaneBatchBytes = std::size_t{512} << 10U;

/// No less than the record takes in a batch.
std::size_t wire_size(const Message& message) {
  constexpr std::size_t kRecordOverhead = 40;
  constexpr std::size_t kHeaderOverhead = 10;
  const auto size_of = [](const std::optional<std::string>& bytes) { return bytes ? bytes->size() : 0; };
  std::size_t size = kRecordOverhead + size_of(message.key) + size_of(message.value);
  for (const auto& header : message.headers) size += kHeaderOverhead + header.name.size() + size_of(header.value);
  return size;
}

/// Every queued record gets its report within the message timeout.
void await_reports(const Client& client) {
  constexpr int kFlushMs = 1000;
  while (rd_kafka_flush(client.get(), kFlushMs) != RD_KAFKA_RESP_ERR_NO_ERROR) {
  }
}

}  // namespace

OrderedWriter::OrderedWriter(ClientSpec spec) : spec_(std::move(spec)) {
  spec_.role = Role::producer;
  spec_.defaults = {{"topic.metadata.propagation.max.ms", "2000"}};
  // Nothing leaves before the flush, and what is queued for a partition then fits one batch.
  spec_.forced = {{"linger.ms", "10000"},
                  {"message.timeout.ms", "30000"},
                  {"batch.size", std::to_string(2 * kLaneBatchBytes)},
                  {"batch.num.messages", "1000000"},
                  {"queue.buffering.max.messages", "0"},
                  {"queue.buffering.max.kbytes", "2147483647"}};
}

Result<Client*> OrderedWriter::producer(bool compressing) {
  auto& client = compressing ? compressing_ : plain_;
  if (!client) {
    ClientSpec spec = spec_;
    spec.forced["compression.type"] = compressing ? "zstd" : "none";
    if (compressing) spec.forced["compression.level"] = "12";
    const auto prepare = [](rd_kafka_conf_t* conf) { rd_kafka_conf_set_dr_msg_cb(conf, on_delivery); };
    LAZARET_ASSIGN(client, Client::create(spec, prepare));
  }
  return client.get();
}

void OrderedWriter::on_delivery(rd_kafka_t* /*client*/, const rd_kafka_message_t* report, void* /*opaque*/) {
  auto& lane = *static_cast<Lane*>(report->_private);
  if (lane.error == RD_KAFKA_RESP_ERR_NO_ERROR) lane.error = report->err;
}

void OrderedWriter::send_batch(Client& client, Lane& lane) {
  lane.sent = 0;
  lane.error = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::size_t bytes = 0;
  for (const auto* record : std::span(lane.records).subspan(lane.written)) {
    bytes += wire_size(record->message);
    if (lane.sent > 0 && bytes > lane.batch_bytes) return;
    const auto refused = produce(client.get(), record->to.topic, record->to.partition, record->message, &lane);
    if (refused != RD_KAFKA_RESP_ERR_NO_ERROR) {
      if (lane.sent == 0) lane.error = refused;  // Otherwise it leads the next batch, and is refused there.
      return;
    }
    ++lane.sent;
  }
}

Result<> OrderedWriter::settle(Lane& lane) {
  if (is_too_large(lane.error) && lane.sent > 1) {
    lane.batch_bytes /= 2;
    return {};
  }
  if (is_too_large(lane.error)) {
    // The topic's limit is on compressed bytes, and the record may well have come compressed.
    LAZARET_ASSIGN(Client* const client, producer(true));
    const std::size_t batch_bytes = std::exchange(lane.batch_bytes, 0);
    send_batch(*client, lane);
    lane.batch_bytes = batch_bytes;
    await_reports(*client);
  }
  if (lane.error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    lane.written += lane.sent;
    return {};
  }
  std::array<char, 256> detail{};
  const auto fatal = rd_kafka_fatal_error(plain_->get(), detail.data(), detail.size());
  const auto& to = lane.records.front()->to;
  const auto action = fmt::format("write to topic {} partition {}", to.topic, to.partition);
  return std::unexpected(to_error(fatal != RD_KAFKA_RESP_ERR_NO_ERROR ? fatal : lane.error,
                                  {.action = action, .topic = to.topic, .topic_right = "Write"}, detail.data()));
}

Result<> OrderedWriter::write(std::span<const broker::Outgoing> records) {
  std::map<broker::TopicPartition, Lane> lanes;
  for (const auto& record : records) {
    lanes.try_emplace(record.to, Lane{.batch_bytes = kLaneBatchBytes}).first->second.records.push_back(&record);
  }
  while (!lanes.empty()) {
    LAZARET_ASSIGN(Client* const client, producer(false));
    for (auto& [to, lane] : lanes) send_batch(*client, lane);
    await_reports(*client);
    for (auto& [to, lane] : lanes) LAZARET_TRY(settle(lane));
    std::erase_if(lanes, [](const auto& entry) { return entry.second.written == entry.second.records.size(); });
  }
  return {};
}

}  // namespace lazaret::kafka
