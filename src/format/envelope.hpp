#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/history.hpp"
#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

// A failed record with what is known about it, as it is stored in a quarantine topic and in a retry log.
// docs/formats/quarantine.md describes the bytes.

namespace lazaret::format {

struct Origin {
  std::string topic{};
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  Time timestamp{};
  std::string topic_id{};  ///< Tells a recreated topic from its predecessor. Empty where it is not known.

  /// Names the record instead of its place, on a broker that moves a record when it retries it. Empty on Kafka.
  std::string message_id{};

  bool operator==(const Origin&) const = default;
};

struct Envelope {
  Message message{};  ///< Exactly as the source gave it.
  Origin origin{};
  std::string group{};
  core::History history{};
  std::string decoder{};
  std::string why{};     ///< Which rule sent it here, such as "rejected" or "reached max-attempts".
  std::string person{};  ///< Who sent it here or last intervened, if anybody did.
  Time written_at{};
};

/// Caps the reason, type and stack of a failure at the sizes that an envelope keeps.
void cap_diagnostics(Failure& failure);

/// Cuts the diagnostics down to a line, for a record that does not fit otherwise.
void shorten_diagnostics(Failure& failure);

/// The original key, value and headers, then our headers.
[[nodiscard]] Message seal(Envelope envelope);

/// Whether `seal` or `split` wrote this, in any version.
[[nodiscard]] bool is_sealed(const Message& stored);

/// The reverse of `seal`. Fails on a newer version, on damaged headers and on a part.
[[nodiscard]] Result<Envelope> unseal(Message stored);

/// An envelope that is too large for one record, as `count` records. Write them to one partition.
[[nodiscard]] std::vector<Message> split(const Envelope& envelope, std::size_t count);

/// Where a record written by `split` belongs. Parts may be repeated, out of order, or left from an abandoned split.
struct Part {
  std::string whole;  ///< The same for all parts of one split, and for no others.
  std::size_t index = 0;
  std::size_t count = 0;
};

[[nodiscard]] std::optional<Part> part_of(const Message& stored);

/// The reverse of `split`, given each part once, in index order.
[[nodiscard]] Result<Envelope> join(std::span<const Message> parts);

}  // namespace lazaret::format
