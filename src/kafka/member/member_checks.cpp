// What librdkafka does not report by itself: a recreated topic, a missing quarantine topic, records that never come.

#include <fmt/format.h>

#include "kafka/member/member.hpp"

namespace lazaret::kafka {

using namespace std::chrono_literals;

void Member::check_now_and_then() {
  check_soon_ = writer_.had_failure() || check_soon_;
  if (checking_ || Clock::now() - last_check_ < (check_soon_ ? 1s : 10s)) return;
  const bool periodic = !std::exchange(check_soon_, false);
  checking_ = true;
  for (std::uint32_t topic = 0; topic < site_.topics.size(); ++topic)
    site_.errands.run([this, topic] { check_topic(topic); });

  const bool idle = rd_kafka_queue_length(records_.get()) == 0 && !change_;
  for (auto& [id, owned] : owned_) {
    if (!periodic) break;
    const bool stood_still = std::exchange(owned.next_at_check, idle ? owned.next : -1) == owned.next;
    if (!stood_still && std::exchange(owned.stalled, false) && !owned.broken) {
      site_.errands.post([source = id](GroupEvents& events) { events.on_unreadable(source, {}); });
    }
    if (stood_still && idle && !owned.paused && !owned.broken) check_stall(id, owned.next);
  }
  site_.errands.run([this] {
    site_.errands.post([this](GroupEvents& /*events*/) {
      checking_ = false;
      last_check_ = Clock::now();
    });
  });
}

void Member::check_topic(std::uint32_t topic) {
  if (const auto same = takeover(topic).check_identity(); !same) {
    if (same.error().kind != Error::Kind::not_found) return;
    return site_.errands.post([this, topic, error = same.error()](GroupEvents& events) {
      for (const auto& [id, owned] : owned_) {
        if (id.topic == topic) events.on_invalid(id, error);
      }
      events.on_error(error);
    });
  }
  const auto quarantine = site_.cluster->ensure_topic(site_.topics[topic].quarantine_spec);
  if (!quarantine) return client_->log(LogLevel::warning, quarantine.error().message);
  site_.errands.post([this, topic, count = quarantine->partitions](GroupEvents& /*events*/) {
    writer_.set_quarantine_partitions(topic, count);
  });
}

/// A record that does not parse stops its partition with no error at all.
void Member::check_stall(PartitionId source, std::int64_t next) {
  const char* topic = site_.options.topics[source.topic].c_str();
  std::int64_t begin = 0;
  std::int64_t end = 0;
  rd_kafka_get_watermark_offsets(handle(), topic, source.partition, &begin, &end);
  if (end <= next) return;
  site_.errands.run([=, this]() mutable {
    // Unlike the cached end, this one stops at an open transaction.
    const auto code = rd_kafka_query_watermark_offsets(handle(), topic, source.partition, &begin, &end, 2000);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR || end <= next) return;
    site_.errands.post([=, this](GroupEvents& /*events*/) {
      const auto owned = owned_.find(source);
      if (owned == owned_.end() || owned->second.next != next || rd_kafka_queue_length(records_.get()) > 0) return;
      owned->second.stalled = true;
      report_damage(source, next, fmt::format("the partition ends at {}, yet nothing arrives", end));
    });
  });
}

/// The client has given up on its place in the partition. Finds out why, and stops the consumer.
void Member::check_offset(PartitionId source, std::int64_t next, std::string detail) {
  site_.errands.run([this, source, next, detail = std::move(detail)] {
    const Takeover checks = takeover(source.topic);
    const broker::TopicPartition partition{site_.options.topics[source.topic], source.partition};
    Error error{.message = fmt::format("cannot go on from offset {} of {}[{}]: {}. Check whether the partition lost "
                                       "records in a leader election, then start again",
                                       next, partition.topic, partition.partition, detail)};
    if (const auto same = checks.check_identity(); !same && same.error().kind == Error::Kind::not_found) {
      return site_.errands.post(
          [source, error = same.error()](GroupEvents& events) { events.on_invalid(source, error); });
    }
    if (const auto held = site_.cluster->offsets({&partition, 1})) {
      if (const auto holds = checks.check_offset(source.partition, next, held->front()); !holds) error = holds.error();
    }
    site_.errands.post([error](GroupEvents& events) { events.on_error(error); });
  });
}

}  // namespace lazaret::kafka
