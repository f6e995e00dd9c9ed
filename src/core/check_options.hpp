#pragma once

#include "lazaret/options.hpp"

namespace lazaret::core {

/// Names the first setting that is missing or out of range.
[[nodiscard]] Result<> check_options(const Options& options);

}  // namespace lazaret::core
