#include "kafka/client/range_reader.hpp"

#include <fmt/format.h>

#include "core/try.hpp"
#include "kafka/client/errors.hpp"
#include "kafka/client/messages.hpp"

namespace lazaret::kafka {
namespace {

constexpr int kReadSilenceMs = 20'000;

/// Fetches one partition for as long as it lives. Only librdkafka's older consumer interface works without a group.
class Fetch {
 public:
  Fetch(TopicHandle topic, std::int32_t partition) : topic_(std::move(topic)), partition_(partition) {}
  Fetch(const Fetch&) = delete;
  Fetch& operator=(const Fetch&) = delete;
  ~Fetch() { rd_kafka_consume_stop(topic_.get(), partition_); }

  [[nodiscard]] MessageHandle next() const {
    return MessageHandle(rd_kafka_consume(topic_.get(), partition_, kReadSilenceMs));
  }

  /// After a bad checksum, librdkafka 2.14 takes the batch's bytes for the next header and fetches at a wild offset.
  /// If the broker's refusal arrives while the client is being destroyed, that deadlocks. So this waits for it, or for
  /// another sign of the next fetch.
  void await_next_fetch() const {
    for (auto event = next(); event && event->err == RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED;) event = next();
  }

 private:
  TopicHandle topic_;
  std::int32_t partition_;
};

std::unexpected<Error> read_failure(const broker::TopicPartition& from, std::int64_t offset, rd_kafka_resp_err_t code,
                                    std::string_view detail = {}) {
  const auto action = fmt::format("read topic {} partition {} at offset {}", from.topic, from.partition, offset);
  if (code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
    return fail(fmt::format("cannot {}: the partition does not hold that offset", action), Error::Kind::not_found);
  }
  return std::unexpected(to_error(code, {.action = action, .topic = from.topic, .topic_right = "Read"}, detail));
}

/// Moves `range.begin` on as it reads. Gives false if the fetch ended for the sake of some other offset.
Result<bool> fetch_range(Client& client, const broker::TopicPartition& from, broker::OffsetRange& range,
                         const std::function<bool(broker::StoredRecord&&)>& each) {
  TopicHandle topic(rd_kafka_topic_new(client.get(), from.topic.c_str(), nullptr));
  if (!topic || rd_kafka_consume_start(topic.get(), from.partition, range.begin) != 0) {
    return read_failure(from, range.begin, rd_kafka_last_error());
  }
  const Fetch fetch(std::move(topic), from.partition);
  for (std::int64_t& next = range.begin; next < range.end;) {
    const MessageHandle record = fetch.next();
    if (!record) {
      rd_kafka_poll(client.get(), 0);
      return read_failure(from, next, RD_KAFKA_RESP_ERR__TIMED_OUT, client.trouble().latest);
    }
    if (record->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) break;
    if (record->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET && record->offset != next) return false;
    if (record->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      if (record->err == RD_KAFKA_RESP_ERR__BAD_MSG) fetch.await_next_fetch();
      const bool damaged =
          record->err == RD_KAFKA_RESP_ERR__BAD_MSG || record->err == RD_KAFKA_RESP_ERR__BAD_COMPRESSION;
      return read_failure(from, damaged ? record->offset : next, record->err, rd_kafka_message_errstr(record.get()));
    }
    if (record->offset >= range.end) break;
    next = record->offset + 1;
    if (!each({.offset = record->offset, .timestamp = timestamp_of(*record), .message = to_message(*record)})) break;
  }
  return true;
}

}  // namespace

Result<> read_range(Client& client, const broker::TopicPartition& from, broker::OffsetRange range,
                    const std::function<bool(broker::StoredRecord&&)>& each) {
  // An earlier read may have prefetched a damaged batch, and the refusal of its wild offset then ends this fetch.
  constexpr int kFetches = 5;
  for (int i = 0; i < kFetches; ++i) {
    LAZARET_ASSIGN(const auto finished, fetch_range(client, from, range, each));
    if (finished) return {};
  }
  return read_failure(from, range.begin, RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET);
}

}  // namespace lazaret::kafka
