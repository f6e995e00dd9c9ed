// The loan-return service as it is usually written: commit after each success, and retry a failure in place. It never
// loses a record, and one bad record stops its partition for ever.

#include <librdkafka/rdkafka.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <lazaret/json.hpp>
#include <stdexcept>
#include <thread>

#include "loans.hpp"

namespace {

using libraryd::LoanReturned;
using libraryd::Loans;
using Client = std::unique_ptr<rd_kafka_t, decltype(&rd_kafka_destroy)>;
using Message = std::unique_ptr<rd_kafka_message_t, decltype(&rd_kafka_message_destroy)>;

volatile std::sig_atomic_t stopping = 0;

Client subscribe(const char* brokers, const char* group, const char* topic) {
  std::array<char, 512> error{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const auto& [name, value] : {std::pair{"bootstrap.servers", brokers},
                                    {"group.id", group},
                                    {"enable.auto.commit", "false"},
                                    {"auto.offset.reset", "earliest"}}) {
    if (rd_kafka_conf_set(conf, name, value, error.data(), error.size()) != RD_KAFKA_CONF_OK) {
      throw std::runtime_error(error.data());
    }
  }
  Client client(rd_kafka_new(RD_KAFKA_CONSUMER, conf, error.data(), error.size()), rd_kafka_destroy);
  if (!client) throw std::runtime_error(error.data());
  rd_kafka_poll_set_consumer(client.get());

  rd_kafka_topic_partition_list_t* topics = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(topics, topic, RD_KAFKA_PARTITION_UA);
  const rd_kafka_resp_err_t refused = rd_kafka_subscribe(client.get(), topics);
  rd_kafka_topic_partition_list_destroy(topics);
  if (refused != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error(rd_kafka_err2str(refused));
  return client;
}

/// The offset that the client would deliver next.
std::int64_t position(rd_kafka_t* client, const rd_kafka_message_t& message) {
  rd_kafka_topic_partition_list_t* list = rd_kafka_topic_partition_list_new(1);
  const auto* partition = rd_kafka_topic_partition_list_add(list, rd_kafka_topic_name(message.rkt), message.partition);
  rd_kafka_position(client, list);
  const std::int64_t offset = partition->offset;
  rd_kafka_topic_partition_list_destroy(list);
  return offset;
}

void handle(Loans& loans, const rd_kafka_message_t& message) {
  const auto event = lazaret::from_json<LoanReturned>({static_cast<const char*>(message.payload), message.len});
  if (!event) throw std::runtime_error(event.error().message);
  if (event->fine < 0) throw std::runtime_error("negative fine");
  if (loans.mark_returned(*event) == Loans::Outcome::unknown) throw std::runtime_error("loan not synced yet");
}

void handle_until_it_works(rd_kafka_t* client, Loans& loans, const rd_kafka_message_t& message) {
  for (int attempt = 1; stopping == 0; ++attempt) {
    try {
      handle(loans, message);
      rd_kafka_commit_message(client, &message, /*async=*/0);
      std::printf("offset %ld: handled\n", message.offset);
      return;
    } catch (const std::exception& error) {
      std::printf("offset %ld: attempt %d failed, position %ld: %s\n", message.offset, attempt,
                  position(client, message), error.what());
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) {
    std::fputs("usage: libraryd-plain BROKERS GROUP TOPIC DATABASE\n", stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { stopping = 1; });

  Loans loans(argv[4]);
  const Client client = subscribe(argv[1], argv[2], argv[3]);
  while (stopping == 0) {
    const Message message(rd_kafka_consumer_poll(client.get(), 100), rd_kafka_message_destroy);
    if (!message) continue;
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      handle_until_it_works(client.get(), loans, *message);
    } else {
      std::fprintf(stderr, "libraryd-plain: %s\n", rd_kafka_message_errstr(message.get()));
    }
  }
  rd_kafka_consumer_close(client.get());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "libraryd-plain: %s\n", error.what());
  return 1;
}
