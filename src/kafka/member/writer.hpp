#pragma once

#include <array>
#include <chrono>
#include <list>
#include <memory>
#include <vector>

#include "kafka/member/site.hpp"

namespace lazaret::kafka {

/// `GroupClient::write`: pipelined, with an answer for each write.
///
/// A producer that has failed a write is replaced. That ends a fatal state, and drops what it remembers of a topic that
/// was missing or denied.
class Writer {
 public:
  explicit Writer(Site& site);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  void write(const Write& write);
  void poll(GroupEvents& events);

  /// Whether a write has failed since the last call.
  [[nodiscard]] bool had_failure() { return std::exchange(had_failure_, false); }

  void set_quarantine_partitions(std::uint32_t topic, std::int32_t count) { quarantine_partitions_[topic] = count; }

 private:
  struct Producer {
    std::unique_ptr<Client> client;
    QueueHandle queue;
    std::chrono::steady_clock::time_point made_at = std::chrono::steady_clock::now();
    std::size_t in_flight = 0;
    bool spoilt = false;
  };

  struct Pending {
    PartitionId source;
    std::uint64_t token;
    const std::string* topic;
    Producer* producer;
    WriteResult result{};
  };

  Result<Producer*> producer(bool alone);
  void answer(Pending pending, rd_kafka_resp_err_t code, std::int64_t offset);
  static void on_report(rd_kafka_t* client, const rd_kafka_message_t* report, void* opaque);

  Site& site_;
  std::vector<std::int32_t> quarantine_partitions_;
  std::list<Producer> producers_;
  std::array<Producer*, 2> current_{};  ///< For batches, and for records that go alone.
  std::vector<Pending> answered_;
  bool had_failure_ = false;
};

}  // namespace lazaret::kafka
