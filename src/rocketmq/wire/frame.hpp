#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "format/fields.hpp"
#include "lazaret/error.hpp"

// One request or reply of the Remoting protocol.

namespace lazaret::rocketmq {

/// The requests that Lazaret makes.
enum class Request : std::int32_t {
  pull = 11,
  find_by_key = 12,
  committed_offset = 14,
  commit_offset = 15,
  create_topic = 17,
  broker_config = 26,
  offset_at = 29,
  max_offset = 30,
  min_offset = 31,
  heartbeat = 34,
  all_offsets = 43,
  route = 105,
  cluster_info = 106,
  create_group = 200,
  all_groups = 201,
  group_connections = 203,
  consume_stats = 208,
  reset_offset = 222,
  send = 310,
  topics_of_group = 343,
  topic_config = 351,
  group_config = 352,  ///< Creates the group, where the broker does that by itself.
  pop = 200050,
  change_invisible_time = 200053,
  batch_ack = 200151,
};

/// The codes of replies that Lazaret tells apart.
enum class Reply : std::int32_t {  // NOLINT(performance-enum-size): it holds any code that a broker sends.
  ok = 0,
  unsupported = 3,
  flush_timeout = 10,
  no_replica = 11,
  replica_timeout = 12,
  illegal_message = 13,
  denied = 16,
  no_topic = 17,
  nothing_to_pull = 19,
  pull_again = 20,
  offset_moved = 21,
  not_found = 22,
  no_group = 26,
  group_offline = 206,
  polling_full = 209,
  polling_timeout = 210,
};

using Fields = std::map<std::string, std::string, std::less<>>;

/// A broker may only log a missing field, so a request names all of its own.
struct Call {
  Request request = Request::route;
  Fields fields{};
  std::string body{};
};

struct Frame {
  Reply code{};
  std::int32_t opaque = 0;  ///< Matches a reply to its request.
  bool is_reply = false;    ///< A server sends requests too.
  std::string remark{};
  Fields fields{};
  std::string body{};

  /// Empty if it is absent.
  [[nodiscard]] std::string_view text(std::string_view name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? std::string_view() : found->second;
  }

  [[nodiscard]] std::optional<std::int64_t> number(std::string_view name) const {
    return format::number_from<std::int64_t>(text(name));
  }
};

struct Credentials {
  std::string access_key{};
  std::string secret_key{};
  std::string security_token{};
};

/// A broker's own limit is 16 MiB by default, and a few raise it.
inline constexpr std::size_t kLargestFrame = std::size_t{128} << 20U;

/// The bytes to write, signed if there is an access key.
[[nodiscard]] std::string encode(Call call, std::int32_t opaque, const Credentials& credentials);

/// How many bytes the frame takes that begins with these four or more.
[[nodiscard]] Result<std::size_t> frame_size(std::string_view start);

/// Reads one whole frame, with a JSON or a binary header.
[[nodiscard]] Result<Frame> decode(std::string_view bytes);

/// Brokers leave the quotes off keys that are numbers. This puts them on.
[[nodiscard]] std::string standard_json(std::string_view body);

}  // namespace lazaret::rocketmq
