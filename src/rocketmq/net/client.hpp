#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rocketmq/net/transport.hpp"
#include "rocketmq/wire/payload.hpp"

namespace lazaret::rocketmq {

/// A broker's share of a topic.
struct Shard {
  std::string broker;
  std::string address;  ///< The master's. Empty while there is none.
  std::string cluster{};
  std::int32_t read_queues = 0;
  std::int32_t write_queues = 0;
  bool readable = true;
  bool writable = true;
};

struct Addressed {
  std::string address;
  Call call;
};

/// A message for one queue.
struct Parcel {
  std::string broker;
  std::string address;
  std::string topic;
  std::int32_t queue = 0;
  Payload payload{};
  bool batch = false;  ///< The body holds several messages, which are stored in order.
};

/// What was being tried, for the words of an error.
struct Doing {
  std::string action;   ///< Completes "cannot ...", such as "write to topic orders".
  std::string right{};  ///< What it needs, such as "Pub on Topic:orders".
};

/// Passes a reply whose code is `ok`. Otherwise the error is `denied`, `not_found`, `usage` for a message that the
/// broker will never take, or `failed`.
[[nodiscard]] Result<Frame> expect_ok(Result<Frame> reply, const Doing& doing);

/// Blocking calls to name servers and brokers. Any number of threads may use one.
class Client {
 public:
  /// Makes no call yet.
  [[nodiscard]] static Result<std::shared_ptr<Client>> open(std::string_view name_servers,
                                                            const Properties& properties);

  Client(Access access, std::unique_ptr<Transport> transport)
      : access_(std::move(access)), transport_(std::move(transport)) {}

  [[nodiscard]] Transport& transport() const { return *transport_; }
  [[nodiscard]] const Access& access() const { return access_; }

  /// Any reply, whatever its code.
  Result<Frame> call(const std::string& address, Call call);

  /// The replies in the order asked. A bounded number is under way at once.
  std::vector<Result<Frame>> call_all(std::vector<Addressed> calls);

  /// Asks the name servers in turn, until one says `ok` or all have been asked. They do not share what they know.
  Result<Frame> call_name_server(const Call& call);

  /// Sorted by broker. A broker that is down may be missing. Fails with `not_found` for a topic that no broker has.
  Result<std::vector<Shard>> route(const std::string& topic);

  /// The results in the order asked. `ok` means that the broker has it as durably as it is set to. After an error it
  /// may be stored all the same. They are sent together, so the broker may store them in any order.
  /// Each gives the offset of its first message.
  std::vector<Result<std::int64_t>> send(std::vector<Parcel> parcels);

  /// These leave what exists as it is. Without the right, the error holds the command for an administrator.
  Result<> ensure_topic(const std::string& address, const std::string& topic, std::int32_t queues);

  /// Returns whether the group is set to consume in order.
  Result<bool> ensure_group(const std::string& address, const std::string& group, bool orderly);

  /// Whether the topic's message type is FIFO.
  Result<bool> is_fifo(const std::string& address, const std::string& topic);

 private:
  Access access_;
  std::unique_ptr<Transport> transport_;
  std::atomic<std::size_t> name_server_ = 0;  ///< The one that answered last.
};

/// Makes this process a member of the group, until its connection closes or two minutes pass.
[[nodiscard]] Call heartbeat_call(const std::string& group, std::span<const std::string> topics,
                                  const std::string& tags);

/// The calls about one queue's offsets. Each answers in the field `offset`.
[[nodiscard]] Call min_offset_call(const std::string& topic, std::int32_t queue);
[[nodiscard]] Call max_offset_call(const std::string& topic, std::int32_t queue);
/// Answers `not_found` for a group that has never committed there.
[[nodiscard]] Call committed_offset_call(const std::string& group, const std::string& topic, std::int32_t queue);
[[nodiscard]] Call commit_offset_call(const std::string& group, const std::string& topic, std::int32_t queue,
                                      std::int64_t offset);

}  // namespace lazaret::rocketmq
