// Subscribing, polling, committing and leaving.

#include "kafka/member/member.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <thread>

#include "core/try.hpp"
#include "kafka/client/errors.hpp"
#include "kafka/client/messages.hpp"

namespace lazaret::kafka {
namespace {

Properties member_defaults(const Options& options) {
  // Small fetches, made again quickly, stay in the processor's cache. A larger batch still arrives whole.
  Properties defaults{{"queued.min.messages", "10000"}, {"queued.max.messages.kbytes", "16384"},
                      {"fetch.max.bytes", "1000000"},   {"fetch.queue.backoff.ms", "1"},
                      {"fetch.wait.max.ms", "100"},     {"topic.metadata.refresh.interval.ms", "15000"}};
  // Many calls at once need many keys at hand, and a partition's next megabyte may hold only a few.
  const std::size_t slice = std::clamp<std::size_t>((2U << 20U) / options.concurrency, 64U << 10U, 1U << 20U);
  defaults["max.partition.fetch.bytes"] = std::to_string(slice);
  // Under KIP-848 the broker chooses the assignor, and naming one is an error.
  const auto protocol = options.properties.find("group.protocol");
  if (protocol == options.properties.end() || protocol->second == "classic") {
    defaults.insert({{"group.protocol", "classic"}, {"partition.assignment.strategy", "cooperative-sticky"}});
    // A member learns of a rebalance at its next heartbeat, and partitions that move stand still until then.
    defaults["heartbeat.interval.ms"] = "1000";
  }
  return defaults;
}

/// For the ways of ending a client that can take minutes or hang. Nothing is lost by leaving those to themselves.
template <class Job>
void finish_or_abandon(Job job) {
  constexpr auto kPatience = std::chrono::seconds(3);
  std::packaged_task<void()> task(std::move(job));
  const auto finished = task.get_future();
  std::thread thread(std::move(task));
  finished.wait_for(kPatience) == std::future_status::ready ? thread.join() : thread.detach();
}

}  // namespace

Member::Member(Options options, std::shared_ptr<LineToCaller> caller, std::unique_ptr<broker::Cluster> cluster,
               std::vector<TopicSet> topics)
    : site_{.options = std::move(options),
            .caller = std::move(caller),
            .cluster = std::move(cluster),
            .topics = std::move(topics)} {}

Member::~Member() {
  left_ = true;
  close();
  drop_client();
}

/// After a bad checksum librdkafka 2.14 fetches at a wild offset, and deadlocks if the refusal arrives while the client
/// is being destroyed. The batch may be one that it has only fetched ahead, so we cannot know when to wait for that.
void Member::drop_client() {
  for (QueueHandle* queue : {&group_queue_, &records_}) {
    if (*queue) rd_kafka_queue_cb_event_enable(queue->get(), nullptr, nullptr);
    queue->reset();
  }
  finish_or_abandon([client = std::move(client_)]() mutable { client.reset(); });
}

Result<> Member::subscribe() {
  const Options& options = site_.options;
  // Operators tell Lazaret's members from a group's other consumers by their client ids.
  const auto own_id = options.properties.find("client.id");
  const Properties forced{{"group.id", options.group},
                          {"message.max.bytes", "1000000"},  // For a consumer, only a floor under fetch.max.bytes.
                          {"client.id", own_id == options.properties.end() ? "lazaret" : "lazaret-" + own_id->second}};
  LAZARET_ASSIGN(auto client,
                 Client::create(
                     site_.spec(Role::consumer, member_defaults(options), forced),
                     [](rd_kafka_conf_t* conf) { rd_kafka_conf_set_rebalance_cb(conf, on_rebalance); }, this));
  if (client_) drop_client();
  client_ = std::move(client);
  rd_kafka_poll_set_consumer(handle());
  group_queue_.reset(rd_kafka_queue_get_consumer(handle()));
  records_.reset(rd_kafka_queue_new(handle()));
  site_.wake_on(group_queue_.get());
  site_.wake_on(records_.get());

  const PartitionList topics(rd_kafka_topic_partition_list_new(0));
  for (const std::string& topic : options.topics) {
    rd_kafka_topic_partition_list_add(topics.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  }
  const auto code = rd_kafka_subscribe(handle(), topics.get());
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
    return std::unexpected(group_error(code, "subscribe", options.topics.front()));
  return {};
}

void Member::leave() {
  left_ = true;
  // Without a broker, librdkafka waits out the session for a commit that has been given up already.
  finish_or_abandon([self = shared_from_this()] { self->close(); });
  site_.caller->cut();
}

void Member::close() {
  site_.errands.close();
  if (!client_ || std::exchange(closed_, true)) return;
  if (change_) carry_out(list_of(change_->partitions));
  rd_kafka_consumer_close(handle());
}

bool Member::poll(GroupEvents& events) {
  if (left_) return false;
  if (rejoin_at_ && !rejoin(events)) return false;
  while (const MessageHandle error{rd_kafka_consumer_poll(handle(), 0)}) on_group_error(*error, events);
  site_.errands.deliver(events);
  writer_.poll(events);
  const bool more_followed = follower_.poll(events);
  const bool more_loaded = loader_.poll(events);
  check_now_and_then();
  return more_followed || more_loaded || rd_kafka_queue_length(group_queue_.get()) > 0;
}

void Member::on_group_error(const rd_kafka_message_t& error, GroupEvents& events) {
  if (error.err == RD_KAFKA_RESP_ERR__FATAL && plan_rejoin()) return;
  const std::string_view topic = error.rkt != nullptr ? rd_kafka_topic_name(error.rkt) : "";
  Error problem = group_error(error.err, "consume", topic, rd_kafka_message_errstr(&error));
  if (error.err == RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL) {
    problem.message +=
        ". The group's other members do not offer our assignor; set the Kafka property "
        "partition.assignment.strategy to theirs, such as range, until they are gone";
    problem.kind = Error::Kind::usage;
  }
  if (error.err == RD_KAFKA_RESP_ERR__FATAL || problem.kind == Error::Kind::denied ||
      problem.kind == Error::Kind::usage) {
    return events.on_error(std::move(problem));
  }
  client_->log(LogLevel::warning, problem.message);
  check_soon_ = true;
}

void Member::commit(std::span<const OffsetCommit> commits) {
  Commits by_name;
  committing_.clear();
  for (const OffsetCommit& each : commits) {
    by_name[{site_.options.topics[each.id.topic], each.id.partition}] = {.offset = each.offset,
                                                                         .metadata = each.metadata};
    committing_.push_back(each.id);
  }
  const auto code = rd_kafka_commit_queue(handle(), to_commit_list(by_name).get(), group_queue_.get(), on_commit, this);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) on_commit(handle(), code, nullptr, this);
}

void Member::on_commit(rd_kafka_t* /*client*/, rd_kafka_resp_err_t code, rd_kafka_topic_partition_list_t* list,
                       void* opaque) {
  auto& self = *static_cast<Member*>(opaque);
  std::map<PartitionId, rd_kafka_resp_err_t> refused;
  for (const auto& each : elements(list)) {
    if (each.err != RD_KAFKA_RESP_ERR_NO_ERROR) refused[{self.topic_index(each.topic), each.partition}] = each.err;
  }
  std::vector<Result<>> results(self.committing_.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    const PartitionId id = self.committing_[i];
    const auto error = refused.contains(id) ? refused[id] : code;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    results[i] = std::unexpected(self.group_error(error, "commit", self.site_.options.topics[id.topic]));
  }
  self.site_.errands.post([results = std::move(results)](GroupEvents& events) { events.on_committed(results); });
}

Takeover Member::takeover(std::uint32_t topic) {
  const auto commit = [this, topic](const Commits& commits) -> Result<> {
    const auto code = rd_kafka_commit(handle(), to_commit_list(commits).get(), 0);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return {};
    return std::unexpected(group_error(code, "commit", site_.options.topics[topic]));
  };
  return {.cluster = *site_.cluster, .options = site_.options, .topics = site_.topics[topic], .commit = commit};
}

Error Member::group_error(rd_kafka_resp_err_t code, std::string_view action, std::string_view topic,
                          std::string_view detail) const {
  const std::string& group = site_.options.group;
  const auto what = fmt::format("{}{}{} as group {}", action, topic.empty() ? "" : " topic ", topic, group);
  return to_error(code, {.action = what, .topic = topic, .topic_right = "Read", .group = group, .group_right = "Read"},
                  detail);
}

PartitionList Member::list_of(std::span<const PartitionId> partitions) const {
  PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const PartitionId id : partitions) {
    rd_kafka_topic_partition_list_add(list.get(), site_.options.topics[id.topic].c_str(), id.partition);
  }
  return list;
}

std::uint32_t Member::topic_index(std::string_view name) const {
  return static_cast<std::uint32_t>(std::ranges::find(site_.options.topics, name) - site_.options.topics.begin());
}

}  // namespace lazaret::kafka
