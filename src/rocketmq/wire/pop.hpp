#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "rocketmq/wire/frame.hpp"
#include "rocketmq/wire/stored.hpp"

// POP lends a message for a time. It comes back to the group unless it is acknowledged before that is over.

namespace lazaret::rocketmq {

inline constexpr std::int32_t kLargestPop = 32;
inline constexpr std::int32_t kEveryQueue = -1;

/// Who reads what, on which broker.
struct Reading {
  std::string group;
  std::string topic;
  std::string broker;
};

struct Pop {
  std::int32_t queue = kEveryQueue;
  std::int32_t count = kLargestPop;
  Duration invisible{};
  Duration wait{};  ///< How long the broker may hold the request while there is nothing.
  Time sent{};      ///< By the broker's clock. It drops a request that looks older than its wait.
  std::string tags = "*";
  bool fifo = false;
};

/// The broker's terms for lending a message. An acknowledgement under outdated terms is accepted, and does nothing.
struct Lease {
  std::int64_t start = 0;
  std::int64_t popped_ms = 0;
  std::int64_t invisible_ms = 0;
  std::int32_t revive_queue = 0;
  std::int32_t retry_kind = 0;  ///< 0 for the topic itself, 1 and 2 for the two spellings of the broker's retry topic.
  std::int32_t queue = 0;

  bool operator==(const Lease&) const = default;
};

struct Popped {
  Stored stored;
  Lease lease;
  std::uint32_t lapses = 0;  ///< How often it was lent before.
};

[[nodiscard]] Call pop_call(const Reading& reading, const Pop& pop);

/// The messages of one queue are next to each other, in order. They borrow from `reply`.
[[nodiscard]] Result<std::vector<Popped>> read_popped(const Frame& reply);

/// Makes the message invisible for `invisible` from now. That does not count as a delivery.
[[nodiscard]] Call change_call(const Reading& reading, const Lease& lease, std::int64_t offset, Duration invisible);
[[nodiscard]] Lease changed_lease(Lease lease, std::int64_t offset, const Frame& reply);

/// Gathers acknowledgements for one broker into one request.
class Acks {
 public:
  /// Those under one lease are merged while they follow each other.
  void add(const Reading& reading, const Lease& lease, std::int64_t offset);

  [[nodiscard]] Call take();

 private:
  void close_group();

  const Reading* reading_ = nullptr;
  Lease lease_{};
  std::string bits_;
  std::string groups_;
};

}  // namespace lazaret::rocketmq
