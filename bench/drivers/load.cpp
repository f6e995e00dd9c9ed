// Writes a workload's records, the same ones every time: as fast as it can, or at a steady rate.

#include <fmt/format.h>

#include <random>
#include <thread>

#include "client.hpp"
#include "kafka/client/messages.hpp"
#include "tally.hpp"

namespace bench {
namespace {

class Loans {
 public:
  explicit Loans(const Arguments& arguments)
      : bytes_(arguments.number("bytes")),
        poison_(arguments.number("poison", "0")),
        poison_every_(arguments.number("poison_every", "100")),
        flaky_(arguments.number("flaky", "0") != 0) {
    std::vector<double> weights(arguments.number("keys"), 1);
    if (arguments.number("zipf", "0") != 0) {
      for (std::size_t rank = 0; rank < weights.size(); ++rank) weights[rank] /= static_cast<double>(rank + 1);
    }
    members_ = {weights.begin(), weights.end()};
  }

  int next_member() { return members_(random_); }

  /// Poison comes at even steps until there is enough, and one record in 20 is flaky.
  std::string value(std::int64_t id, int member) {
    const bool poison = id % poison_every_ == poison_every_ / 2 && id / poison_every_ < poison_;
    const bool rejected = poison && id / poison_every_ % 2 == 0;
    const std::string fine = poison && !rejected ? "corrupt" : std::to_string(rejected ? -1 : pick(2000));
    if (bytes_ < kSmallestLoan) {
      return fmt::format("{:<{}}}}", fmt::format(R"({{"id":{},"member":{},"fine":{})", id, member, fine), bytes_ - 1);
    }
    std::string json =
        fmt::format(R"({{"id":{},"member":{},"sentAt":{},"fine":{},"flaky":{},"branch":"branch-{:02}","items":[)", id,
                    member, epoch_micros(), fine, flaky_ && id % 20 == 7, pick(40));
    constexpr std::size_t kRoomForAnItem = 100;
    for (const char* comma = ""; json.size() + kRoomForAnItem < bytes_; comma = ",") {
      json += fmt::format(R"({}{{"isbn":"978{:010}","title":"A History of Volume {}","days":{}}})", comma,
                          pick(1'000'000'000), pick(100'000), pick(90));
    }
    json += R"(],"note":")";
    json.resize(std::max(json.size(), bytes_ - 2), 'n');
    return json + "\"}";
  }

 private:
  int pick(int limit) { return static_cast<int>(random_() % limit); }

  std::size_t bytes_;
  std::int64_t poison_;
  std::int64_t poison_every_;
  bool flaky_;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): the same records every time.
  std::discrete_distribution<int> members_;
};

void send(rd_kafka_t* client, const std::string& topic, std::int32_t partition, const lazaret::Message& message) {
  while (const auto code = lazaret::kafka::produce(client, topic, partition, message)) {
    if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL) throw std::runtime_error(rd_kafka_err2str(code));
    rd_kafka_poll(client, 5);
  }
}

void load(const Arguments& arguments) {
  const std::int64_t rate = arguments.number("rate", "0");
  const Client client = plain_client(RD_KAFKA_PRODUCER, arguments,
                                     {{"enable.idempotence", "true"},
                                      {"partitioner", "murmur2"},
                                      {"compression.codec", arguments.text("codec", "none")},
                                      {"queue.buffering.max.kbytes", "65536"},
                                      {"batch.size", "65536"},
                                      {"linger.ms", rate == 0 ? "20" : "1"}});
  const std::string topic = arguments.text("topic");
  const bool keyless = arguments.number("keyless", "0") != 0;
  const std::int64_t partitions = arguments.number("partitions");
  lazaret::Message message;
  for (std::int64_t i = arguments.number("headers", "0"); i > 0; --i) {
    message.headers.push_back({.name = fmt::format("x-context-{}", i), .value = fmt::format("{:024x}", i)});
  }

  Loans loans(arguments);
  const auto started = std::chrono::steady_clock::now();
  for (std::int64_t id = 0, records = arguments.number("records"); id < records; ++id) {
    if (rate != 0) std::this_thread::sleep_until(started + std::chrono::milliseconds(id * 1000 / rate));
    const int member = loans.next_member();
    if (!keyless) message.key = fmt::format("member-{}", member);
    message.value = loans.value(id, member);
    send(client.get(), topic, keyless ? static_cast<std::int32_t>(member % partitions) : RD_KAFKA_PARTITION_UA,
         message);
  }
  if (rd_kafka_flush(client.get(), 60'000) != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error("writes timed out");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_driver(argc, argv, bench::load); }
