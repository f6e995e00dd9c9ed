#pragma once

#include "app/context.hpp"

namespace lazaret::server {

/// Runs until SIGINT or SIGTERM. It fails only at the start.
[[nodiscard]] Result<> serve(app::Context context);

}  // namespace lazaret::server
