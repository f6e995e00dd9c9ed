#include "kafka/member/log_reader.hpp"

#include <algorithm>
#include <array>

#include "core/try.hpp"
#include "kafka/client/errors.hpp"
#include "kafka/client/messages.hpp"
#include "kafka/member/backing.hpp"

namespace lazaret::kafka {

LogReader::~LogReader() {
  if (queue_) rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
  while (!readings_.empty()) stop(readings_.begin()->first);
}

Result<> LogReader::connect() {
  if (client_) return {};
  // One fetch is under way at a time, so a reading that starts waits for the idle fetch before it.
  Properties forced{{"fetch.wait.max.ms", job_ == Job::follow ? "200" : "5"},
                    {"fetch.min.bytes", "1"},
                    {"fetch.max.bytes", "1000000"},
                    {"message.max.bytes", "1000000"},
                    {"queued.min.messages", "2000"},
                    {"fetch.queue.backoff.ms", "1"},
                    {"queued.max.messages.kbytes", "2048"},
                    {"auto.offset.reset", "earliest"},  // Compaction may have removed the start of the log.
                    {"group.id", ""}};
  if (job_ == Job::load) {  // What it has fetched ahead is thrown away when a load ends.
    forced["queued.min.messages"] = "100";
    forced["max.partition.fetch.bytes"] = std::to_string(kBatchBytes);
  }
  for (const auto& [name, value] : site_.options.properties) {
    if (name.starts_with("group.")) forced[name] = "";
  }
  LAZARET_ASSIGN(client_, Client::create(site_.spec(Role::consumer, {}, forced)));
  queue_.reset(rd_kafka_queue_new(client_->get()));
  site_.wake_on(queue_.get());
  for (const TopicSet& set : site_.topics) {
    topics_.emplace_back(rd_kafka_topic_new(client_->get(), set.retry_log.name.c_str(), nullptr));
  }
  return {};
}

void LogReader::start(PartitionId source, std::int64_t offset) {
  stop(source);
  auto started = connect();
  if (started &&
      rd_kafka_consume_start_queue(topics_[source.topic].get(), source.partition, offset, queue_.get()) != 0) {
    const std::string& topic = site_.topics[source.topic].retry_log.name;
    started = std::unexpected(to_error(rd_kafka_last_error(), {.action = "read topic " + topic, .topic = topic}));
  }
  if (!started) return site_.errands.post([error = started.error()](GroupEvents& events) { events.on_error(error); });
  readings_[source] = {.began_in = polls_, .from = offset};
}

void LogReader::stop(PartitionId source) {
  if (readings_.erase(source) > 0) rd_kafka_consume_stop(topics_[source.topic].get(), source.partition);
}

bool LogReader::poll(GroupEvents& events) {
  if (!client_) return false;
  ++polls_;
  rd_kafka_poll(client_->get(), 0);
  std::array<rd_kafka_message_t*, 512> batch;  // NOLINT(*-member-init): filled by the next line.
  const auto count = std::max<ssize_t>(rd_kafka_consume_batch_queue(queue_.get(), 0, batch.data(), batch.size()), 0);
  for (rd_kafka_message_t* each : std::span(batch).first(count)) {
    const MessageHandle record(each);
    const auto topic = std::ranges::find(topics_, record->rkt, &TopicHandle::get);
    const PartitionId source{.topic = static_cast<std::uint32_t>(topic - topics_.begin()),
                             .partition = record->partition};
    const auto reading = readings_.find(source);
    if (reading != readings_.end() && reading->second.began_in < polls_)
      deliver(source, reading->second, *record, events);
  }
  return count == std::ssize(batch);
}

void LogReader::deliver(PartitionId source, Reading& reading, const rd_kafka_message_t& record, GroupEvents& events) {
  if (record.err != RD_KAFKA_RESP_ERR_NO_ERROR && record.err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    const std::string& topic = site_.topics[source.topic].retry_log.name;
    Error error = to_error(record.err, {.action = "read the retry log " + topic, .topic = topic, .topic_right = "Read"},
                           rd_kafka_message_errstr(&record));
    reading.troubled = true;
    return error.kind == Error::Kind::denied ? events.on_error(std::move(error))
                                             : events.on_unreadable(source, std::move(error.message));
  }
  if (std::exchange(reading.troubled, false)) events.on_unreadable(source, {});
  const bool at_end = record.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  const Record lazy{.offset = record.offset,
                    .key = key_of(record),
                    .value = value_of(record),
                    .internal = {.backing = &kMessageBacking, .handle = &record}};
  if (job_ == Job::follow) {
    return at_end ? events.on_log_passed(source, record.offset) : events.on_log_record(source, lazy);
  }
  if (at_end) return end_load(source, std::max(record.offset, reading.from + 1), events);
  if (!events.on_loaded(source, lazy)) end_load(source, record.offset + 1, events);
}

void LogReader::end_load(PartitionId source, std::int64_t until, GroupEvents& events) {
  std::int64_t begin = 0;
  std::int64_t end = -1;
  rd_kafka_get_watermark_offsets(client_->get(), site_.topics[source.topic].retry_log.name.c_str(), source.partition,
                                 &begin, &end);
  stop(source);
  events.on_load_ended(source, until, std::max(end, until));
}

}  // namespace lazaret::kafka
