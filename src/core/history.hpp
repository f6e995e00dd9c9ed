#pragma once

#include <cstdint>

#include "lazaret/verdict.hpp"

namespace lazaret::core {

/// What has happened to a record that failed. Its size does not grow with the number of attempts.
struct History {
  std::uint32_t attempts = 0;  ///< Failed attempts that were charged.
  std::uint32_t waits = 0;     ///< Delays begun, which is also the level of the next one.
  std::uint32_t deaths = 0;    ///< Times that it killed the handler while running alone.
  Time first_failure{};
  Time last_failure{};
  Failure failure{};  ///< The latest.
};

}  // namespace lazaret::core
