#pragma once

#include <string>
#include <string_view>

namespace lazaret::broker {

/// How a broker's administrators do things, for messages that tell them what to do.
struct Dialect {
  std::string_view name;
  std::string_view reset_offsets;  ///< A command, without its arguments.
  std::string_view add_replicas;   ///< A sentence.

  /// A format of a command, with `{topic}`, and the time as `{ms}` and `{hours}`.
  std::string_view set_retention;

  /// Where the broker puts a group's dead letters by itself, what that topic's name has before the group's.
  std::string_view dead_letter_prefix{};

  /// The same for the topics in which it retries a group's records.
  std::string_view retry_prefix{};

  /// The command that gives a user a right on `resources`. Null where a broker cannot be asked about rights.
  std::string (*grant_command)(std::string_view right, std::string_view resources) = nullptr;

  /// The command that changes a topic's settings. Null where topics have none of their own.
  std::string (*alter_command)(std::string_view topic, std::string_view settings) = nullptr;
};

}  // namespace lazaret::broker
