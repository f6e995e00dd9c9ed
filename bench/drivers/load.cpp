// Writes a workload's records, the same ones every time: as fast as it can, or at a steady rate.

#include <fmt/format.h>

#include <random>
#include <thread>

#include "client.hpp"
#include "tally.hpp"

namespace bench {
namespace {

class Loans {
 public:
  explicit Loans(const Arguments& arguments)
      : bytes_(arguments.number("bytes")),
        poison_(arguments.number("poison", "0")),
        flaky_(arguments.number("flaky", "0") != 0) {
    std::vector<double> weights(arguments.number("keys"), 1);
    if (arguments.number("zipf", "0") != 0) {
      for (std::size_t rank = 0; rank < weights.size(); ++rank) weights[rank] /= static_cast<double>(rank + 1);
    }
    members_ = {weights.begin(), weights.end()};
  }

  int next_member() { return members_(random_); }

  /// One record in 100 is poison until there are enough, and one in 20 is flaky.
  std::string value(std::int64_t id, int member) {
    const bool poison = id % 100 == 50 && id / 100 < poison_;
    const bool rejected = poison && id % 200 < 100;
    const bool undecodable = poison && !rejected;
    std::string json =
        fmt::format(R"({{"id":{},"member":{},"sentAt":{},"fine":{},"flaky":{},"branch":"branch-{:02}","items":[)", id,
                    member, epoch_micros(), undecodable ? "corrupt" : std::to_string(rejected ? -1 : pick(2000)),
                    flaky_ && id % 20 == 7, pick(40));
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
  bool flaky_;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): the same records every time.
  std::discrete_distribution<int> members_;
};

void send(rd_kafka_t* client, rd_kafka_topic_t* topic, const std::string& key, std::string value) {
  while (rd_kafka_produce(topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, value.data(), value.size(), key.data(),
                          key.size(), nullptr) != 0) {
    if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      throw std::runtime_error(rd_kafka_err2str(rd_kafka_last_error()));
    }
    rd_kafka_poll(client, 5);
  }
}

void load(const Arguments& arguments) {
  const std::int64_t rate = arguments.number("rate", "0");
  const Client client = plain_client(RD_KAFKA_PRODUCER, arguments,
                                     {{"enable.idempotence", "true"},
                                      {"partitioner", "murmur2"},
                                      {"batch.size", "65536"},
                                      {"linger.ms", rate == 0 ? "20" : "1"}});
  const std::unique_ptr<rd_kafka_topic_t, decltype(&rd_kafka_topic_destroy)> topic(
      rd_kafka_topic_new(client.get(), arguments.text("topic").c_str(), nullptr), rd_kafka_topic_destroy);

  Loans loans(arguments);
  const auto started = std::chrono::steady_clock::now();
  for (std::int64_t id = 0, records = arguments.number("records"); id < records; ++id) {
    if (rate != 0) std::this_thread::sleep_until(started + std::chrono::milliseconds(id * 1000 / rate));
    const int member = loans.next_member();
    send(client.get(), topic.get(), fmt::format("member-{}", member), loans.value(id, member));
  }
  if (rd_kafka_flush(client.get(), 60'000) != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error("writes timed out");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_driver(argc, argv, bench::load); }
