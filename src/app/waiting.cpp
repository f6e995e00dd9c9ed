#include "app/waiting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/case_desk.hpp"
#include "app/quarantine_target.hpp"
#include "app/retry_log_reader.hpp"
#include "app/routing.hpp"
#include "app/units.hpp"
#include "broker/client_id.hpp"
#include "core/try.hpp"

namespace lazaret::app {
namespace {

constexpr std::size_t kActionBatchRecords = 2000;
constexpr std::size_t kActionBatchBytes = 8 << 20;

bool is_selected(const WaitingRequest& request, const format::Envelope& envelope) {
  return (!request.offset || request.offset == envelope.origin.offset) &&
         (!request.key || request.key == envelope.message.key) &&
         envelope.history.failure.reason.contains(request.error);
}

WaitingRecord row_of(const kafka::Entry& entry, bool owned, const format::Mask& mask) {
  const auto& [message, origin, history] =
      std::tie(entry.envelope.message, entry.envelope.origin, entry.envelope.history);
  const bool failed = history.first_failure != Time{};
  const bool delayed = entry.due > now();
  cases::FullCase shown{.head = {.record_key = message.key, .reason = history.failure.reason}};
  if (mask.has_fields()) {
    shown.body.value = message.value;
    cases::Display{.mask = mask}.scrub(shown);
  }
  return {.topic = origin.topic,
          .partition = origin.partition,
          .offset = origin.offset,
          .key = std::move(shown.head.record_key),
          .state = delayed ? "delayed" : (failed || !entry.key.plan.empty() ? "due" : "behind"),
          .due = entry.due != Time{} && (failed || delayed) ? std::optional(entry.due) : std::nullopt,
          .attempts = history.attempts,
          .class_ = failed ? std::optional(history.failure.failure_class) : std::nullopt,
          .reason = std::move(shown.head.reason),
          .first_failure = failed ? std::optional(history.first_failure) : std::nullopt,
          .plan = entry.key.plan,
          .owned = owned};
}

bool is_owned_by_lazaret(const broker::GroupInfo& group, const broker::TopicPartition& source) {
  return std::ranges::any_of(group.members, [&](const broker::GroupMember& member) {
    return broker::is_lazaret(member.client_id) && std::ranges::contains(member.assignment, source);
  });
}

class WaitingPass {
 public:
  WaitingPass(const Context& context, broker::Cluster& cluster, const WaitingRequest& request,
              const std::function<void(const WaitingRecord&)>& each)
      : context_(context), cluster_(cluster), request_(request), each_(each) {}

  Result<WaitingSummary> run() {
    LAZARET_ASSIGN(const auto groups, cluster_.describe_groups({&request_.group, 1}));
    for (const auto& topic : request_.topics) {
      LAZARET_ASSIGN(const auto partitions, logs_of(topic));
      for (const auto& partition : partitions)
        LAZARET_TRY(visit(partition, is_owned_by_lazaret(groups.front(), partition.source)));
    }
    return summary_;
  }

 private:
  Result<std::vector<RetryLogPartition>> logs_of(const std::string& topic) {
    std::vector<RetryLogPartition> found;
    LAZARET_ASSIGN(const auto source, cluster_.topic(topic));
    if (request_.partition >= source.partitions) {
      return fail(fmt::format("{} has partitions 0 to {}", topic, source.partitions - 1), Error::Kind::usage);
    }
    auto log = cluster_.topic(kafka::retry_topic(topic, request_.group));
    if (!log && log.error().kind == Error::Kind::not_found) {
      summary_.topics_without_log.push_back(topic);
      return found;
    }
    LAZARET_TRY(log);
    if (request_.action == WaitingAction::quarantine_now) {
      LAZARET_ASSIGN(quarantine_,
                     quarantine_target(context_, cluster_, source, request_.group, request_.quarantine_topic));
    }
    const auto sources = broker::partitions_of(source);
    LAZARET_ASSIGN(const auto ranges, cluster_.offsets(broker::partitions_of(*log)));
    LAZARET_ASSIGN(const auto commits, cluster_.committed(request_.group, sources));
    for (std::size_t i = 0; i < std::min(sources.size(), ranges.size()); ++i) {
      if (request_.partition && std::cmp_not_equal(*request_.partition, i)) continue;
      found.push_back({.source = sources[i],
                       .group = request_.group,
                       .topic_id = source.id,
                       .committed = commits[i] ? commits[i]->offset : 0,
                       .log = ranges[i]});
    }
    return found;
  }

  [[nodiscard]] bool wants_more() const { return !request_.limit || std::cmp_less(summary_.selected, *request_.limit); }

  Result<> visit(const RetryLogPartition& partition, bool owned) {
    if (!wants_more()) return {};
    const broker::TopicPartition log{.topic = kafka::retry_topic(partition.source.topic, request_.group),
                                     .partition = partition.source.partition};
    Result<> flushed;
    LAZARET_TRY(read_waiting_entries(cluster_, partition, context_.progress, [&](kafka::Entry&& entry) {
      if (!is_selected(request_, entry.envelope)) return true;
      ++summary_.selected;
      if (!owned) ++summary_.unowned;
      rows_.push_back(row_of(entry, owned, request_.mask));
      if (context_.execute) queue_action(log, std::move(entry));
      if (rows_.size() >= kActionBatchRecords || queued_bytes_ >= kActionBatchBytes) flushed = flush();
      return flushed && wants_more();
    }));
    return flushed ? flush() : flushed;
  }

  void queue_action(const broker::TopicPartition& log, kafka::Entry entry) {
    if (request_.action == WaitingAction::retry_now) {
      for_log_.push_back(
          {log, kafka::encode(kafka::Nudge{.key = entry.key, .person = context_.person, .reason = context_.reason})});
      return;
    }
    auto& envelope = entry.envelope;
    queued_bytes_ += Bytes(envelope.message.value).value_or("").size();
    if (envelope.history.failure.reason.empty()) envelope.history.failure.reason = "it was still waiting for its turn";
    for_quarantine_.push_back(quarantined_by(context_, quarantine_, std::move(envelope)));
    // Without a lane, so that it settles none of the key's other records.
    for_log_.push_back(
        {log, kafka::encode(kafka::Tombstone{.key = entry.key, .outcome = kafka::Tombstone::Outcome::quarantined})});
  }

  /// The quarantine's copies are acknowledged before the tombstones that give up the log's are sent.
  Result<> flush() {
    for (auto* batch : {&for_quarantine_, &for_log_}) {
      if (!batch->empty()) LAZARET_TRY(cluster_.write(*batch));
      batch->clear();
    }
    std::ranges::for_each(std::exchange(rows_, {}), each_);
    queued_bytes_ = 0;
    return {};
  }

  const Context& context_;
  broker::Cluster& cluster_;
  const WaitingRequest& request_;
  const std::function<void(const WaitingRecord&)>& each_;
  broker::TopicInfo quarantine_;
  std::vector<WaitingRecord> rows_;
  std::vector<broker::Outgoing> for_quarantine_;
  std::vector<broker::Outgoing> for_log_;
  std::size_t queued_bytes_ = 0;
  WaitingSummary summary_;
};

}  // namespace

Result<WaitingRequest> waiting_request(const Settings& settings) {
  WaitingRequest request{.group = settings.text("group"),
                         .topics = settings.list("topic"),
                         .quarantine_topic = settings.text("quarantine-topic"),
                         .partition = settings.integer("partition"),
                         .offset = settings.integer("offset"),
                         .error = settings.text("error"),
                         .limit = settings.integer("limit")};
  LAZARET_ASSIGN(request.mask, mask_of(settings));
  if (settings.has("key")) request.key = settings.text("key");
  if (settings.has("retry-now")) request.action = WaitingAction::retry_now;
  if (settings.has("quarantine-now")) request.action = WaitingAction::quarantine_now;
  return request;
}

Result<WaitingSummary> waiting(const Context& context, broker::Cluster& cluster, const WaitingRequest& request,
                               const std::function<void(const WaitingRecord&)>& each) {
  if (context.execute && request.action == WaitingAction::list) {
    return fail("--execute needs --retry-now or --quarantine-now", Error::Kind::usage);
  }
  if (is_rocketmq(cluster)) {
    return fail(
        "RocketMQ keeps waiting messages in its timers, and has no way to list them or hurry them. Each comes back "
        "when it is due; "
        "the consumer's /metrics counts the retries, and `lazaret lag` shows a FIFO queue that waits",
        Error::Kind::usage);
  }
  return WaitingPass(context, cluster, request, each).run();
}

}  // namespace lazaret::app
