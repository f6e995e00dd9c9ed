#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "format/envelope.hpp"

// The records of a retry log. docs/formats/retry-log.md describes the bytes.
// Partition N of the log serves partition N of its source topic.

namespace lazaret::kafka {

[[nodiscard]] std::string retry_topic(std::string_view topic, std::string_view group);

/// Fills in `Options::quarantine_topic`.
[[nodiscard]] std::string quarantine_topic(std::string_view pattern, std::string_view topic, std::string_view group);

/// Names an entry. A redrive adds its plan, so that it is never taken for the original.
struct EntryKey {
  std::string topic_id;
  std::int64_t offset = 0;
  std::string plan{};

  /// Its offset if it names a record of this source topic, and otherwise a negative hash.
  [[nodiscard]] std::int64_t id_in(std::string_view source_topic_id) const;

  auto operator<=>(const EntryKey&) const = default;
};

/// Reads the key of an entry or a tombstone, for a reader that needs no more of it.
[[nodiscard]] std::optional<EntryKey> entry_key(std::string_view text);

[[nodiscard]] bool is_nudge(std::string_view key);

/// A record that waits. A redriven one has no history, and is due at once.
struct Entry {
  EntryKey key;
  format::Envelope envelope;
  Time due{};
};

/// Settles an entry.
struct Tombstone {
  enum class Outcome : std::uint8_t { handled, quarantined };

  EntryKey key;
  Outcome outcome = Outcome::handled;
  /// If present, entries of this lane with lower offsets are settled too, even where their own tombstones were lost.
  std::optional<std::uint64_t> lane{};
};

/// A person's request to try an entry now.
struct Nudge {
  EntryKey key;
  std::string person;
  std::string reason;
};

using LogRecord = std::variant<Entry, Tombstone, Nudge>;

/// `writer` lets an owner recognise its own records when it reads them back. Others leave it empty.
[[nodiscard]] Message encode(LogRecord record, std::string_view writer = {});

/// Fails with `not_found` for a record that is none of ours.
[[nodiscard]] Result<LogRecord> decode(Message stored);

/// The `writer` that `encode` was given.
[[nodiscard]] std::string_view writer_of(const Message& stored);

}  // namespace lazaret::kafka
