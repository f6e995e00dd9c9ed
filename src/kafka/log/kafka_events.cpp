// The source as the client calls it.

#include <fmt/format.h>

#include "kafka/log/kafka_source.hpp"

namespace lazaret::kafka {

void KafkaSource::on_assigned(const Assignment& assignment) {
  if (stopping_) return;
  const auto refuse = [&](std::string_view why) {
    on_error(
        {.message = fmt::format("cannot take over {}[{}] for group {}: {}", shared_.options.topics[assignment.id.topic],
                                assignment.id.partition, shared_.options.group, why)});
  };
  const auto marks = marks_from(assignment.metadata);
  if (!marks) return refuse(marks.error().message);
  if (!marks->topic_id.empty() && marks->topic_id != assignment.topic_id) {
    return refuse(
        "the topic was deleted and created again since the group committed, so its offset means nothing. Choose a new "
        "one with kafka-consumer-groups.sh --reset-offsets");
  }
  partitions_[assignment.id] = std::make_unique<Partition>(shared_, assignment, *marks, ++serial_);
}

void KafkaSource::on_revoking(std::span<const PartitionId> partitions, bool lost) {
  revoking_ = newly_leaving_ = true;
  for (const PartitionId id : partitions) {
    if (lost) partitions_.erase(id);
    if (Partition* partition = find(id)) partition->leave();
  }
}

void KafkaSource::on_written(PartitionId source, std::uint64_t token, const WriteResult& result) {
  if (Partition* partition = find(source)) partition->outbox().on_written(token, result);
}

void KafkaSource::on_committed(std::span<const Result<>> results) {
  constexpr auto kBackoff = std::chrono::milliseconds(100);
  const auto committed = std::exchange(committing_, {});
  for (std::size_t i = 0; i < committed.size(); ++i) {
    if (Partition* partition = find(committed[i])) partition->on_committed(results[i]);
    if (!results[i]) commit_backoff_until_ = shared_.now + kBackoff;
  }
}

void KafkaSource::on_log_record(PartitionId source, const Record& record) {
  if (Partition* partition = find(source)) partition->log().on_record(record);
}

void KafkaSource::on_log_passed(PartitionId source, std::int64_t offset) {
  if (Partition* partition = find(source); partition != nullptr && !shared_.error) partition->log().on_passed(offset);
}

bool KafkaSource::on_loaded(PartitionId source, const Record& record) {
  Partition* partition = find(source);
  return partition != nullptr && partition->log().on_loaded(record);
}

void KafkaSource::on_load_ended(PartitionId source, std::int64_t until, std::int64_t log_end) {
  if (Partition* partition = find(source)) partition->log().on_load_ended(until, log_end);
}

void KafkaSource::on_unreadable(PartitionId source, std::string cause) {
  if (Partition* partition = find(source)) partition->set_unreadable(std::move(cause));
}

void KafkaSource::on_invalid(PartitionId source, Error error) {
  partitions_.erase(source);
  on_error(std::move(error));
}

void KafkaSource::on_error(Error error) {
  if (!shared_.error) shared_.error = std::move(error);
}

}  // namespace lazaret::kafka
