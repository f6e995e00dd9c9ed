#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lazaret/options.hpp"

// Link lazaret::rocketmq. docs/rocketmq.md says which promises differ from Kafka's.

namespace lazaret::rocketmq {

struct Settings {
  /// Only messages with one of these tags reach the handler. Every member of a group needs the same. Empty: all.
  std::vector<std::string> tags{};

  /// The case store, as a SQLite file or a PostgreSQL URL. A broker deletes the quarantine topic's messages after two
  /// or three days, so each case is written here too. Empty: the program's own, in the user's data directory.
  std::string store{};

  /// How long a broker waits for a sign of life before it gives a message to another member. It is renewed for as long
  /// as a handler takes. So it is how long a crash delays the messages that were in hand.
  Duration invisible_time = std::chrono::seconds(20);
};

/// For `Options::protocol`. `Options::brokers` then names the name servers.
[[nodiscard]] std::shared_ptr<const Protocol> protocol(Settings settings = {});

}  // namespace lazaret::rocketmq
