#pragma once

#include <string>
#include <string_view>

#include "format/envelope.hpp"

namespace lazaret::format {

/// Sixteen letters and digits that stand for the text: 79 bits of its SHA-1. Stored, so it never changes.
[[nodiscard]] std::string short_digest(std::string_view text);

/// The name of a group's failure on one record. It is the same through every retry and redrive, and in every store.
/// The timestamp tells records of a recreated topic apart; the topic's id is not used.
[[nodiscard]] std::string case_id(std::string_view group, const Origin& origin);

/// Headers that a redrive adds to a record.
inline constexpr std::string_view kPlanHeader = "x-redrive-batch";
inline constexpr std::string_view kFixedByHeader = "x-fixed-by";
inline constexpr std::string_view kFixReasonHeader = "x-fix-reason";
inline constexpr std::string_view kCaseHeader = "lazaret-case";
/// Frameworks copy headers onto the records that a record causes. `kCaseHeader` holds only in the topic named here.
inline constexpr std::string_view kCaseTopicHeader = "lazaret-case-topic";
inline constexpr std::string_view kRevisionHeader = "lazaret-revision";  ///< 0 for a record that was never fixed.

}  // namespace lazaret::format
