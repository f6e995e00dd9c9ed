#include "kafka/client/admin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "core/try.hpp"

namespace lazaret::kafka {
namespace {

constexpr int kAdminPollMs = 50;

/// A name with several addresses fails on the first and then succeeds, so one failure of every broker is not the end.
constexpr auto kReconnectGrace = std::chrono::seconds(2);

bool is_coordinator_away(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS || code == RD_KAFKA_RESP_ERR_NOT_COORDINATOR ||
         code == RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE;
}

/// Each kind of reply has its own place for that.
bool says_coordinator_is_away(rd_kafka_event_t* reply) {
  if (const auto code = rd_kafka_event_error(reply); code != RD_KAFKA_RESP_ERR_NO_ERROR)
    return is_coordinator_away(code);
  if (const auto* altered = rd_kafka_event_AlterConsumerGroupOffsets_result(reply)) {
    const auto* group = items_of(rd_kafka_AlterConsumerGroupOffsets_result_groups, altered).front();
    return std::ranges::any_of(elements(rd_kafka_group_result_partitions(group)), is_coordinator_away,
                               &rd_kafka_topic_partition_t::err);
  }
  const auto* described = rd_kafka_event_DescribeConsumerGroups_result(reply);
  return described != nullptr &&
         std::ranges::any_of(items_of(rd_kafka_DescribeConsumerGroups_result_groups, described), [](const auto* group) {
           return is_coordinator_away(rd_kafka_error_code(rd_kafka_ConsumerGroupDescription_error(group)));
         });
}

/// librdkafka 2.14 crashes on a reply about a group's commits that says its coordinator has moved, unless the client
/// has a group of its own. So it gets one, which is closed before it can ask any broker about it.
Result<std::shared_ptr<Client>> new_admin_client(ClientSpec spec) {
  spec.forced["group.id"] = "lazaret-never-joined";
  LAZARET_ASSIGN(std::shared_ptr<Client> client, Client::create(spec));
  rd_kafka_consumer_close(client->get());
  return client;
}

}  // namespace

Result<> check_item(const rd_kafka_error_t* error, const Attempt& attempt) {
  if (error == nullptr || rd_kafka_error_code(error) == RD_KAFKA_RESP_ERR_NO_ERROR) return {};
  return std::unexpected(to_error(rd_kafka_error_code(error), attempt, rd_kafka_error_string(error)));
}

Result<std::shared_ptr<Client>> Admin::client(const Client* stale) {
  const std::scoped_lock lock(mutex_);
  if (client_.get() == stale) {
    LAZARET_ASSIGN(client_, new_admin_client(spec_));
  }
  return client_;
}

Admin::Reply Admin::await(std::shared_ptr<Client> client, rd_kafka_admin_op_t operation, const Send& send,
                          const std::function<bool()>& give_up) {
  rd_kafka_t* const handle = client->get();
  const QueueHandle queue(rd_kafka_queue_new(handle));
  const Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(handle, operation));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kAdminTimeoutMs, nullptr, 0);
  send(handle, options.get(), queue.get());
  while (true) {
    EventHandle event(rd_kafka_queue_poll(queue.get(), kAdminPollMs));
    rd_kafka_poll(handle, 0);
    if (event || (give_up && give_up())) return {.client = std::move(client), .event = std::move(event)};
  }
}

/// A group's coordinator loads or moves whenever a broker restarts. librdkafka's admin calls do not wait for it, and go
/// on asking the broker that they first found, so only a new client finds the new one. The same goes for the broker
/// that they take for the controller, which under KRaft is any one, and may be the one that is down.
Result<Admin::Reply> Admin::ask(rd_kafka_admin_op_t operation, const Attempt& attempt, const Send& send) {
  using namespace std::chrono_literals;
  LAZARET_ASSIGN(auto asked, client());
  int silences = 0;
  for (const auto deadline = std::chrono::steady_clock::now() + 30s;; std::this_thread::sleep_for(200ms)) {
    Reply reply = await(asked, operation, send);
    const rd_kafka_resp_err_t code = rd_kafka_event_error(reply.get());
    const bool silent = code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR__TRANSPORT;
    const bool another_may_answer = silent && (++silences == 1 || !asked->trouble().all_down);
    const bool moved = another_may_answer || says_coordinator_is_away(reply.get());
    if (moved) {
      LAZARET_ASSIGN(asked, client(asked.get()));
      if (std::chrono::steady_clock::now() < deadline) continue;
    }
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return reply;
    return std::unexpected(to_error(code, attempt, rd_kafka_event_error_string(reply.get())));
  }
}

Result<> Admin::greet() {
  // Silent until it is connected, so that a failure is told once, by the error.
  ClientSpec quiet = spec_;
  if (!quiet.user.contains("debug")) quiet.log = nullptr;
  LAZARET_ASSIGN(client_, new_admin_client(std::move(quiet)));
  const auto servers = spec_.user.find("bootstrap.servers");
  const std::string& brokers = spec_.brokers.empty() && servers != spec_.user.end() ? servers->second : spec_.brokers;
  const auto patience = std::chrono::steady_clock::now() + kReconnectGrace;
  // The request is there to make the client connect. Any broker's first answer has the id.
  const auto has_id = [&] {
    char* id = rd_kafka_clusterid(client_->get(), 0);
    if (id != nullptr) id_ = id;
    rd_kafka_mem_free(client_->get(), id);
    return !id_.empty();
  };
  const Reply reply = await(client_, RD_KAFKA_ADMIN_OP_DESCRIBECLUSTER, rd_kafka_DescribeCluster, [&] {
    const auto trouble = client_->trouble();
    return has_id() || trouble.refused || (trouble.all_down && std::chrono::steady_clock::now() > patience);
  });
  if (has_id() || (reply.event && rd_kafka_event_error(reply.get()) == RD_KAFKA_RESP_ERR_NO_ERROR)) {
    client_->restart_log(spec_.log);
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
