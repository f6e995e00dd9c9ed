#pragma once

#include "app/settings.hpp"
#include "cases/processed.hpp"

// How `verify` and `reconcile` are told what a team's own system has processed.

namespace lazaret::cli {

[[nodiscard]] app::OptionTable processed_options();

/// Nothing if neither a file nor a query is given.
[[nodiscard]] Result<std::optional<cases::ProcessedKeys>> processed_of(const app::Settings& settings);

}  // namespace lazaret::cli
