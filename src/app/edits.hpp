#pragma once

#include "app/settings.hpp"
#include "cases/fix.hpp"

namespace lazaret::app {

/// The ways in which `lazaret fix` can change a value.
[[nodiscard]] OptionTable edit_options();

[[nodiscard]] Result<cases::Edit> edit_of(const Settings& settings, const Log& log);

/// Gives each case exactly this value. Warns if it looks like JSON and is not.
[[nodiscard]] cases::Edit replacement(cases::Blob value, const Log& log);

}  // namespace lazaret::app
