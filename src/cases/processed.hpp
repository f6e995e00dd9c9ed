#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>

#include "lazaret/error.hpp"

namespace lazaret::cases {

/// The business keys that a team's own system has processed, and how often each.
using ProcessedKeys = boost::unordered_flat_map<std::string, std::int64_t>;

enum class Match : std::uint8_t {
  exact,
  doubled,
  fewer,  ///< Which of the key's records were processed cannot be told.
};

/// How a key that was processed `times` compares with the least and the most that its records account for.
[[nodiscard]] inline Match match_of(std::int64_t times, std::int64_t least, std::int64_t most) {
  if (times > most) return Match::doubled;
  return times < least ? Match::fewer : Match::exact;
}

/// One key a line, or a CSV's column of that title.
[[nodiscard]] Result<ProcessedKeys> processed_in_csv(std::string_view text, std::string_view column);

/// The first column of a query, which is run read-only on a SQLite file or a PostgreSQL URL.
[[nodiscard]] Result<ProcessedKeys> processed_in_database(const std::string& location, std::string_view query);

}  // namespace lazaret::cases
