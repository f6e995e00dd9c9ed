#pragma once

#include <string_view>

#include "format/envelope.hpp"

// Reads a dead letter, whoever wrote it. docs/dead-letter-formats.md lists the writers.

namespace lazaret::format {

struct DeadLetter {
  std::string_view format;  ///< `lazaret`, `spring`... or `unknown`.

  /// Its message is the record as the consumer saw it, without the writer's bookkeeping.
  /// What the writer did not record is empty; a partition or an offset is then -1.
  Envelope envelope;
};

/// Never fails: a record that cannot be understood is kept whole, with a reason that says so.
/// `topic` and `written_at` are the dead letter's own.
[[nodiscard]] DeadLetter read_dead_letter(Message stored, std::string_view topic, Time written_at);

}  // namespace lazaret::format
