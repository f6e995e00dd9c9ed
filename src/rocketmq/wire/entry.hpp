#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "format/envelope.hpp"

// The messages of a group's retry topic. docs/formats/rocketmq.md describes the bytes.

namespace lazaret::rocketmq {

/// A record that waits, or was redriven.
struct Entry {
  format::Envelope envelope{};
  Time due{};
  std::string ticket{};  ///< A redrive's. The consumer writes a receipt that bears it.

  /// Above 0 for an entry on trial: what its count of deaths becomes if nobody settles it.
  std::uint32_t deaths_if_lapsed = 0;
};

struct Receipt {
  std::string ticket;
  bool handled = false;  ///< If not, it was quarantined again.
};

[[nodiscard]] Message to_message(Entry entry);
[[nodiscard]] Message to_message(const Receipt& receipt);

/// Fails on a newer version, on damage, and on a message that is no entry.
[[nodiscard]] Result<Entry> entry_from(Message stored);
[[nodiscard]] std::optional<Receipt> receipt_from(const Message& stored);

}  // namespace lazaret::rocketmq
