#pragma once

#include "broker/cluster.hpp"
#include "kafka/client/client.hpp"

namespace lazaret::kafka {

/// `broker::Cluster::write`, for one thread at a time. Do not use it again after a failure.
///
/// A partition has one batch under way at most. With two, the second could be stored while the first is refused for its
/// size, and resending the first in smaller pieces would change the order.
class OrderedWriter {
 public:
  explicit OrderedWriter(ClientSpec spec);

  [[nodiscard]] Result<> write(std::span<const broker::Outgoing> records);

 private:
  /// What is left to write to one partition.
  struct Lane {
    std::vector<const broker::Outgoing*> records;
    std::size_t written = 0;
    std::size_t batch_bytes;
    std::size_t sent = 0;  ///< Records in the batch that is under way.
    rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
  };

  [[nodiscard]] Result<Client*> producer(bool compressing);
  static void send_batch(Client& client, Lane& lane);
  [[nodiscard]] Result<> settle(Lane& lane);
  static void on_delivery(rd_kafka_t* client, const rd_kafka_message_t* report, void* opaque);

  ClientSpec spec_;
  std::unique_ptr<Client> plain_;
  std::unique_ptr<Client> compressing_;
};

}  // namespace lazaret::kafka
