#include "kafka/client/admin.hpp"

#include <fmt/format.h>

#include <thread>

namespace lazaret::kafka {
namespace {

constexpr int kAdminTimeoutMs = 10'000;
constexpr int kAdminPollMs = 50;

/// A name with several addresses fails on the first and then succeeds, so one failure of every broker is not the end.
constexpr auto kReconnectGrace = std::chrono::seconds(2);

}  // namespace

Result<> check_item(const rd_kafka_error_t* error, const Attempt& attempt) {
  if (error == nullptr || rd_kafka_error_code(error) == RD_KAFKA_RESP_ERR_NO_ERROR) return {};
  return std::unexpected(to_error(rd_kafka_error_code(error), attempt, rd_kafka_error_string(error)));
}

EventHandle Admin::await(rd_kafka_admin_op_t operation, const Send& send, const std::function<bool()>& give_up) {
  const QueueHandle queue(rd_kafka_queue_new(client_->get()));
  const Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client_->get(), operation));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kAdminTimeoutMs, nullptr, 0);
  send(client_->get(), options.get(), queue.get());
  while (true) {
    EventHandle reply(rd_kafka_queue_poll(queue.get(), kAdminPollMs));
    rd_kafka_poll(client_->get(), 0);
    if (reply || (give_up && give_up())) return reply;
  }
}

Result<EventHandle> Admin::ask(rd_kafka_admin_op_t operation, const Attempt& attempt, const Send& send) {
  using namespace std::chrono_literals;
  for (const auto deadline = std::chrono::steady_clock::now() + 30s;; std::this_thread::sleep_for(100ms)) {
    EventHandle reply = await(operation, send);
    const rd_kafka_resp_err_t code = rd_kafka_event_error(reply.get());
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return reply;
    // A group's coordinator loads or moves whenever a broker restarts, and librdkafka's admin calls do not wait for it.
    const bool passing = code == RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS ||
                         code == RD_KAFKA_RESP_ERR_NOT_COORDINATOR ||
                         code == RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE;
    if (!passing || std::chrono::steady_clock::now() > deadline) {
      return std::unexpected(to_error(code, attempt, rd_kafka_event_error_string(reply.get())));
    }
  }
}

Result<> Admin::greet(const std::string& brokers, const Log& log) {
  const auto patience = std::chrono::steady_clock::now() + kReconnectGrace;
  const EventHandle reply = await(RD_KAFKA_ADMIN_OP_DESCRIBECLUSTER, rd_kafka_DescribeCluster, [&] {
    const auto trouble = client_->trouble();
    return trouble.refused || (trouble.all_down && std::chrono::steady_clock::now() > patience);
  });
  if (reply && rd_kafka_event_error(reply.get()) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* id = rd_kafka_DescribeCluster_result_cluster_id(reply.get());
    id_ = id != nullptr ? id : "";
    client_->restart_log(log);
    return {};
  }
  const auto trouble = client_->trouble();
  if (trouble.refused) {
    return fail(
        fmt::format("cannot sign in to Kafka at {}; check the credentials, the mechanism and the certificates: {}",
                    brokers, trouble.latest),
        Error::Kind::denied);
  }
  return fail(fmt::format("cannot reach Kafka at {}; check the address, security.protocol and that the broker runs: {}",
                          brokers, trouble.latest.empty() ? "no answer in time" : trouble.latest));
}

}  // namespace lazaret::kafka
