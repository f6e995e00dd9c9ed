#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "lazaret/verdict.hpp"

namespace lazaret::format {

/// Why a value did not decode. It quotes keys but no values, since reasons go to logs and alerts.
struct JsonFault {
  std::string_view type{};
  std::string complaint{};  ///< What follows "field /path" or "the value".
  std::string pointer{};

  /// Records that the fault lies under this key or index, from the innermost level outwards. Returns false.
  [[gnu::cold]] bool under(std::string_view key);

  [[gnu::cold]] Verdict verdict() const;
};

/// Looks again at text that simdjson's DOM parser refused, since that parser does not say where it gave up.
///
/// It also refuses some valid JSON: an integer of exactly 20 digits that overflows 64 bits, such as a SIM card's
/// number. If nothing else is wrong, this returns the text with an exponent on each of those.
[[nodiscard]] std::expected<std::string, JsonFault> respell_or_explain(std::string_view text);

}  // namespace lazaret::format
