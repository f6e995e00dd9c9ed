#include "kafka/member/backing.hpp"

#include <array>
#include <mutex>

#include "kafka/client/messages.hpp"

namespace lazaret::kafka {
namespace {

const rd_kafka_message_t& message_behind(const void* handle) { return *static_cast<const rd_kafka_message_t*>(handle); }

/// Reading headers changes the message, and at a handover the loop may copy one that a handler still holds.
std::vector<Header> locked_headers(const void* handle) {
  static std::array<std::mutex, 61> locks;
  const std::scoped_lock lock(locks.at(std::hash<const void*>{}(handle) % locks.size()));
  return headers_of(message_behind(handle));
}

}  // namespace

constexpr detail::Backing kMessageBacking{
    .timestamp = [](const void* handle) { return timestamp_of(message_behind(handle)); }, .headers = locked_headers};

}  // namespace lazaret::kafka
