#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "broker/cluster.hpp"
#include "kafka/client/handles.hpp"

// Records to and from librdkafka, byte for byte: null stays apart from empty, and headers keep order and repeats.

namespace lazaret::kafka {

[[nodiscard]] inline Bytes key_of(const rd_kafka_message_t& record) {
  if (record.key == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(record.key), record.key_len);
}

[[nodiscard]] inline Bytes value_of(const rd_kafka_message_t& record) {
  if (record.payload == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(record.payload), record.len);
}

/// The first call parses them and keeps the result in the record, so two threads must not make it at once.
[[nodiscard]] std::vector<Header> headers_of(const rd_kafka_message_t& record);

[[nodiscard]] Time timestamp_of(const rd_kafka_message_t& record);
[[nodiscard]] Message to_message(const rd_kafka_message_t& record);

/// Queues a copy, stamped with the present time. Its delivery report carries `opaque` in `_private`.
/// If this returns an error there is no report.
[[nodiscard]] rd_kafka_resp_err_t produce(rd_kafka_t* producer, const std::string& topic, std::int32_t partition,
                                          const Message& message, void* opaque = nullptr);

/// Offsets with their metadata, as a commit request takes them.
[[nodiscard]] PartitionList to_commit_list(const std::map<broker::TopicPartition, broker::Commit>& commits);

}  // namespace lazaret::kafka
