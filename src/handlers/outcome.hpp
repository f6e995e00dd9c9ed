#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "lazaret/verdict.hpp"

namespace lazaret::handlers {

/// What a handler's answer means. Nothing is `done`.
using Outcome = std::optional<FailureClass>;

inline constexpr std::string_view kOutcomeWords = "done, retry, later, reject, error or down";

/// One of `kOutcomeWords`.
[[nodiscard]] inline std::optional<Outcome> outcome_named(std::string_view word) {
  if (word == "done") return Outcome{};
  if (word == "retry") return FailureClass::transient;
  if (word == "later") return FailureClass::overload;
  if (word == "reject") return FailureClass::data;
  if (word == "error") return FailureClass::program;
  if (word == "down") return FailureClass::down;
  return std::nullopt;
}

/// The wait that a handler asked for, kept within a day so that a slip cannot park a record for years.
[[nodiscard]] inline Duration bounded_wait(double seconds) {
  constexpr double kDay = 86'400;
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds > 0 ? std::min(seconds, kDay) : 0));
}

}  // namespace lazaret::handlers
