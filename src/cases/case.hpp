#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/record.hpp"

// The rows of the case store. Each member is a column, and a field of an export: docs/formats/case-store.md.

namespace lazaret::cases {

/// `names` are in the order of the enum.
template <class Enum>
bool parse_among(std::span<const std::string_view> names, std::string_view text, Enum& value) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) value = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

enum class State : std::uint8_t { open, fixed, sent, handled, closed, discarded, purged };

inline constexpr auto kStateNames =
    std::to_array<std::string_view>({"open", "fixed", "sent", "handled", "closed", "discarded", "purged"});

[[nodiscard]] std::string_view name(State state);
bool parse_name(std::string_view text, State& state);

/// Whether a case in this state waits for a person.
[[nodiscard]] constexpr bool is_unresolved(State state) { return state == State::open || state == State::fixed; }

using Blob = std::optional<std::string>;

/// A dead-letter topic, and how its cases are labelled.
struct Source {
  std::int64_t id = 0;
  std::string cluster{};
  std::string topic{};
  std::string topic_id{};
  std::string business_key{};  ///< The rule.
  std::string producer_header{};
  std::string version_header{};
  std::string owner{};  ///< The name of another store, if that one owned it when we last looked.
};

/// One failed record of one group, without its bulky parts.
struct Case {
  std::int64_t seq = 0;  ///< The order of collecting. It means nothing in another store.
  std::string id{};
  State state = State::open;
  std::int64_t source = 0;
  std::int64_t source_partition = 0;
  std::int64_t source_offset = 0;
  std::string format{};
  std::string origin_topic{};         ///< Empty if it is not known.
  std::int64_t origin_partition = 0;  ///< -1 if it is not known, as is the offset.
  std::int64_t origin_offset = 0;
  Time origin_time{};
  std::string origin_topic_id{};
  std::string consumer_group{};
  Blob record_key{};
  Blob business_key{};
  std::int64_t key_hash = 0;  ///< Keys are indexed by hash, because they can be longer than an index entry.
  std::int64_t business_hash = 0;
  std::string cause{};
  std::string error_class{};
  std::string error_type{};
  std::string reason{};
  std::int64_t attempts = 0;
  Time first_failure{};
  Time last_failure{};
  std::string decoder{};
  std::string why{};
  std::string person{};
  std::string producer{};
  std::string version{};
  std::int64_t revision = 0;        ///< 0 is the original.
  std::string plan{};               ///< The latest that took it.
  std::string origin_message_id{};  ///< Empty on Kafka, as is the next.
  std::string origin_queue{};       ///< What people call `origin_partition`.
};

struct Body {
  std::int64_t case_seq = 0;
  Blob value{};
  Blob headers{};  ///< Packed.
  std::string stack{};
};

struct Revision {
  std::int64_t case_seq = 0;
  std::int64_t revision = 0;
  Blob value{};
  Time made_at{};
  std::string person{};
  std::string reason{};
  std::string how{};
};

enum class Outcome : std::uint8_t {
  pending,
  sending,  ///< Taken, and perhaps written.
  sent,
  handled,
  failed,
  skipped,  ///< The case changed after the plan was made.
};

[[nodiscard]] std::string_view name(Outcome outcome);
bool parse_name(std::string_view text, Outcome& outcome);

/// One case in one plan, frozen as the dry run showed it.
struct Delivery {
  std::string plan{};
  std::int64_t case_seq = 0;
  std::int64_t place = 0;
  std::int64_t revision = 0;
  State prior_state = State::open;
  std::string prior_plan{};
  Outcome outcome = Outcome::pending;
  std::int64_t came_back = 0;  ///< 1 once its new dead letter has been collected.
};

struct AuditEntry {
  std::int64_t seq = 0;
  std::string id{};  ///< The same in every store that imports it.
  Time made_at{};
  std::string person{};
  std::string action{};
  std::int64_t cases = 0;
  std::string detail{};
  std::string reason{};
};

/// A case with its bytes.
struct FullCase {
  Case head{};
  Body body{};
  Revision latest{};  ///< Empty unless it has been fixed.

  [[nodiscard]] const Blob& value() const { return head.revision > 0 ? latest.value : body.value; }
  [[nodiscard]] Message message() const;
};

/// Each header as `h<size>:<name>`, then `=<size>:<value>`, or `;` for null. A filter looks for these bytes.
[[nodiscard]] std::string pack_headers(const std::vector<Header>& headers);
[[nodiscard]] std::vector<Header> unpack_headers(const Blob& blob);

/// 64-bit FNV-1a.
[[nodiscard]] std::int64_t key_hash(Bytes key);

}  // namespace lazaret::cases
