// Taking source records from librdkafka.

#include <fmt/format.h>

#include "kafka/client/messages.hpp"
#include "kafka/member/member.hpp"

namespace lazaret::kafka {
std::size_t Member::fetch(std::span<Fetched> into) {
  batch_.resize(std::max(batch_.size(), into.size()));
  const auto taken = std::max<ssize_t>(rd_kafka_consume_batch_queue(records_.get(), 0, batch_.data(), into.size()), 0);
  std::size_t count = 0;
  const rd_kafka_topic_t* topic = nullptr;
  PartitionId from;
  Owned* owned = nullptr;
  for (rd_kafka_message_t* each : std::span(batch_).first(taken)) {
    MessageHandle record(each);
    if (record->rkt != topic || record->partition != from.partition) {
      topic = record->rkt;
      from = {.topic = topic_index(topic != nullptr ? rd_kafka_topic_name(topic) : ""), .partition = record->partition};
      const auto found = owned_.find(from);
      owned = found == owned_.end() ? nullptr : &found->second;
    }
    if (owned == nullptr || owned->broken) continue;
    if (record->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      owned->next = record->offset + 1;
      __builtin_prefetch(each->key);
      into[count++] = {.from = from,
                       .offset = each->offset,
                       .key = key_of(*each),
                       .value = value_of(*each),
                       .handle = record.release()};
    } else if (record->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      owned->next = record->offset;
      into[count++] = {.from = from, .offset = record->offset};
    } else {
      on_fetch_error(from, *owned, *record);
    }
  }
  // A short count says that nothing more is ready, and only an empty queue wakes the loop when it fills.
  if (count < static_cast<std::size_t>(taken)) site_.wake();
  return count;
}

void Member::on_fetch_error(PartitionId source, Owned& owned, const rd_kafka_message_t& error) {
  const std::string detail = rd_kafka_message_errstr(&error);
  switch (error.err) {
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
      // After a bad checksum librdkafka can take payload bytes for an offset, and go on from there.
      owned.broken = true;
      pause(source);
      return report_damage(source, owned.next, detail);
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET: owned.broken = true; return check_offset(source, owned.next, detail);
    default: break;
  }
  Error problem = group_error(error.err, "read", site_.options.topics[source.topic], detail);
  if (problem.kind == Error::Kind::denied) {
    return site_.errands.post([problem](GroupEvents& events) { events.on_error(problem); });
  }
  client_->log(LogLevel::warning, problem.message);
  check_soon_ = true;
}

void Member::report_damage(PartitionId source, std::int64_t offset, std::string_view what) {
  auto cause = fmt::format(
      "the batch at offset {} cannot be read ({}). Restart this consumer once the broker's copy is mended; or, to give "
      "the batch up, stop the group and run `lazaret skip --group {} --topic {} --partition {}`",
      offset, what, site_.options.group, site_.options.topics[source.topic], source.partition);
  site_.errands.post([source, cause = std::move(cause)](GroupEvents& events) { events.on_unreadable(source, cause); });
}

void Member::pause(PartitionId source) {
  owned_.at(source).paused = true;
  rd_kafka_pause_partitions(handle(), list_of({&source, 1}).get());
}

void Member::resume(PartitionId source, std::int64_t offset) {
  Owned& owned = owned_.at(source);
  if (owned.broken) return;
  owned = {.next = offset};
  const PartitionList list = list_of({&source, 1});
  list->elems->offset = offset;
  constexpr int kSeekTimeoutMs = 10'000;  // The client's own thread answers; no broker is asked.
  const ErrorHandle error(rd_kafka_seek_partitions(handle(), list.get(), kSeekTimeoutMs));
  const auto code = error ? rd_kafka_error_code(error.get()) : list->elems->err;
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
    rd_kafka_resume_partitions(handle(), list.get());
    return;
  }
  // Going on from the client's own place would skip the records that were dropped at the pause.
  owned.broken = true;
  check_offset(source, offset, rd_kafka_err2str(code));
}

}  // namespace lazaret::kafka
