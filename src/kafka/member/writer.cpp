#include "kafka/member/writer.hpp"

#include <algorithm>

#include "core/try.hpp"
#include "kafka/client/errors.hpp"
#include "kafka/client/messages.hpp"

namespace lazaret::kafka {

Writer::Writer(Site& site) : site_(site) {
  for (const TopicSet& set : site.topics) quarantine_partitions_.push_back(set.quarantine.partitions);
  // A new producer takes half a second to get its id, which the first failure should not wait for.
  std::ignore = producer(false);
}

Writer::~Writer() {
  for (Producer& each : producers_) {
    rd_kafka_queue_cb_event_enable(each.queue.get(), nullptr, nullptr);
    rd_kafka_purge(each.client->get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd_kafka_poll(each.client->get(), 0);
  }
}

Result<Writer::Producer*> Writer::producer(bool alone) {
  constexpr auto kShortestLife = std::chrono::seconds(2);
  Producer*& current = current_.at(alone ? 1 : 0);
  if (current != nullptr && !(current->spoilt && std::chrono::steady_clock::now() - current->made_at > kShortestLife)) {
    return current;
  }
  // The memory budget bounds the queue. A batch must fit the topic, or records that fit by themselves fail together.
  const auto limit = std::ranges::min(site_.topics, {}, &TopicSet::max_record_bytes).max_record_bytes;
  Properties forced{{"queue.buffering.max.messages", "0"},
                    {"queue.buffering.max.kbytes", "2147483647"},
                    {"message.max.bytes", "1000000000"},
                    {"batch.size", std::to_string(std::clamp<std::int64_t>(limit * 9 / 10, 1, kBatchBytes))}};
  if (alone) forced.insert({{"batch.num.messages", "1"}, {"compression.codec", "zstd"}});
  const Properties defaults{
      {"linger.ms", "20"}, {"message.timeout.ms", "15000"}, {"topic.metadata.propagation.max.ms", "2000"}};
  LAZARET_ASSIGN(auto client, Client::create(
                                  site_.spec(Role::producer, defaults, forced),
                                  [](rd_kafka_conf_t* conf) { rd_kafka_conf_set_dr_msg_cb(conf, on_report); }, this));
  QueueHandle queue(rd_kafka_queue_get_main(client->get()));
  site_.wake_on(queue.get());
  producers_.push_back({.client = std::move(client), .queue = std::move(queue)});
  return current = &producers_.back();
}

void Writer::write(const Write& write) {
  const TopicSet& set = site_.topics[write.source.topic];
  const bool to_log = write.to == Write::To::retry_log;
  auto pending = std::make_unique<Pending>(Pending{.source = write.source,
                                                   .token = write.token,
                                                   .topic = to_log ? &set.retry_log.name : &set.quarantine.name,
                                                   .producer = nullptr});
  const auto chosen = producer(write.alone);
  if (!chosen) {
    pending->result = {.outcome = WriteResult::Outcome::failed, .cause = chosen.error().message};
    answered_.push_back(std::move(*pending));
    return site_.wake();
  }
  pending->producer = *chosen;
  ++(*chosen)->in_flight;
  const std::int32_t partition =
      to_log ? write.source.partition : write.source.partition % quarantine_partitions_[write.source.topic];
  const auto code = produce((*chosen)->client->get(), *pending->topic, partition, write.message, pending.get());
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
    std::ignore = pending.release();  // Its report brings it back.
  } else {
    answer(std::move(*pending), code, -1);
    site_.wake();
  }
}

void Writer::on_report(rd_kafka_t* /*client*/, const rd_kafka_message_t* report, void* opaque) {
  const std::unique_ptr<Pending> pending(static_cast<Pending*>(report->_private));
  Client::owner<Writer>(opaque).answer(std::move(*pending), report->err, report->offset);
}

void Writer::answer(Pending pending, rd_kafka_resp_err_t code, std::int64_t offset) {
  --pending.producer->in_flight;
  pending.result.offset = offset;
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    const std::string action = "write to topic " + *pending.topic;
    pending.result.cause = to_error(code, {.action = action, .topic = *pending.topic, .topic_right = "Write"}).message;
    pending.result.outcome = is_too_large(code) ? WriteResult::Outcome::too_large : WriteResult::Outcome::failed;
    if (!is_too_large(code)) had_failure_ = pending.producer->spoilt = true;
  }
  answered_.push_back(std::move(pending));
}

void Writer::poll(GroupEvents& events) {
  for (auto each = producers_.begin(); each != producers_.end();) {
    rd_kafka_poll(each->client->get(), 0);
    if (each->in_flight > 0 || std::ranges::find(current_, &*each) != current_.end()) {
      ++each;
      continue;
    }
    rd_kafka_queue_cb_event_enable(each->queue.get(), nullptr, nullptr);
    each->queue.reset();
    // Destroying a client waits for its threads.
    site_.errands.run([client = std::shared_ptr(std::move(each->client))] {});
    each = producers_.erase(each);
  }
  for (const Pending& pending : std::exchange(answered_, {}))
    events.on_written(pending.source, pending.token, pending.result);
}

}  // namespace lazaret::kafka
