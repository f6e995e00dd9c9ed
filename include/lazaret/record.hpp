#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace lazaret {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

/// Borrowed bytes. Null and empty are different values, as they are to the broker.
using Bytes = std::optional<std::string_view>;

struct Header {
  std::string name;
  std::optional<std::string> value;

  bool operator==(const Header&) const = default;
};

/// The content of a record, owned. Headers keep their order and their repeats.
struct Message {
  std::optional<std::string> key{};
  std::optional<std::string> value{};
  std::vector<Header> headers{};

  bool operator==(const Message&) const = default;
};

namespace detail {

/// The parts of a record that cost something to read, so that only those who ask pay.
struct Backing {
  Time (*timestamp)(const void* handle);
  std::vector<Header> (*headers)(const void* handle);
  std::string (*id)(const void* handle) = nullptr;
};

}  // namespace detail

/// A record as a handler sees it. It and its bytes are valid until the handler has given its verdict.
/// A retried record shows the topic, partition, offset and timestamp that it had the first time.
struct Record {
  std::string_view topic;
  std::int32_t partition = 0;
  std::uint32_t attempt = 1;  ///< Counts from 1, across rebalances and restarts.
  std::int64_t offset = 0;
  Bytes key;
  Bytes value;

  [[nodiscard]] Time timestamp() const { return internal.backing->timestamp(internal.handle); }
  [[nodiscard]] std::vector<Header> headers() const { return internal.backing->headers(internal.handle); }

  /// On RocketMQ, what names the message through every retry and redrive. Empty on Kafka, where its place does.
  [[nodiscard]] std::string id() const {
    return internal.backing->id != nullptr ? internal.backing->id(internal.handle) : std::string();
  }

  /// The value of the last header of this name. Nothing if there is none, or if its value is null.
  [[nodiscard]] std::optional<std::string> header(std::string_view name) const;

  /// Fires at the deadline, and when a stop or a rebalance has run out of grace time.
  [[nodiscard]] std::stop_token stop_token() const { return internal.stop->get_token(); }

  /// A copy that outlives the call.
  [[nodiscard]] Message message() const;

  struct {
    const detail::Backing* backing = nullptr;
    const void* handle = nullptr;
    const std::stop_source* stop = nullptr;
  } internal;  ///< Not for handlers.
};

}  // namespace lazaret
