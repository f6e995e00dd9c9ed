#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <string_view>

namespace lazaret::kafka {

/// Where Java's default partitioner puts a key.
[[nodiscard]] inline std::int32_t java_partition(std::string_view key, std::int32_t partitions) {
  return rd_kafka_msg_partitioner_murmur2(nullptr, key.data(), key.size(), partitions, nullptr, nullptr);
}

}  // namespace lazaret::kafka
