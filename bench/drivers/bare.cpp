// The floor: a librdkafka loop with Lazaret's decoder and none of its guarantees.

#include <array>
#include <span>

#include "client.hpp"
#include "lazaret/json.hpp"
#include "tally.hpp"

namespace bench {
namespace {

template <class Event>
void drain(rd_kafka_queue_t* queue, Tally& tally) {
  std::array<rd_kafka_message_t*, 1024> batch{};
  Event loan;
  while (!tally.complete() && !tally.stalled()) {
    // The call waits for a full array, so wait for one record only.
    auto count = rd_kafka_consume_batch_queue(queue, 0, batch.data(), batch.size());
    if (count == 0) count = rd_kafka_consume_batch_queue(queue, 100, batch.data(), 1);
    if (count < 0) throw std::runtime_error(rd_kafka_err2str(rd_kafka_last_error()));
    for (rd_kafka_message_t* message : std::span(batch).first(count)) {
      const std::string_view value(static_cast<const char*>(message->payload), message->len);
      const bool decoded =
          message->err == RD_KAFKA_RESP_ERR_NO_ERROR && lazaret::decode_json(value, loan).failure() == nullptr;
      if (decoded && !tally.rejects(loan)) tally.handle(loan);
      rd_kafka_message_destroy(message);
    }
  }
}

void bare(const Arguments& arguments) {
  each_round(arguments, [&](const std::string& group, Tally& tally) {
    const Client client = plain_client(RD_KAFKA_CONSUMER, arguments,
                                       {{"group.id", group},
                                        {"auto.offset.reset", "earliest"},
                                        {"auto.commit.interval.ms", "1000"},
                                        {"check.crcs", "true"},
                                        {"fetch.wait.max.ms", "100"},
                                        {"fetch.max.bytes", "1000000"},
                                        {"fetch.queue.backoff.ms", "1"},
                                        {"queued.min.messages", "10000"}});
    rd_kafka_poll_set_consumer(client.get());
    rd_kafka_topic_partition_list_t* topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, arguments.text("topic").c_str(), RD_KAFKA_PARTITION_UA);
    rd_kafka_subscribe(client.get(), topics);
    rd_kafka_topic_partition_list_destroy(topics);

    const std::unique_ptr<rd_kafka_queue_t, decltype(&rd_kafka_queue_destroy)> queue(
        rd_kafka_queue_get_consumer(client.get()), rd_kafka_queue_destroy);
    (is_brief(arguments) ? drain<BriefLoan> : drain<Loan>)(queue.get(), tally);
    rd_kafka_consumer_close(client.get());
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_driver(argc, argv, bench::bare); }
