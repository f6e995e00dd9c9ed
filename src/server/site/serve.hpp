#pragma once

#include "app/context.hpp"

namespace lazaret::server {

/// Runs until SIGINT or SIGTERM. It fails only at the start.
/// The API takes its parameters from the catalog of the command line's options.
[[nodiscard]] Result<> serve(app::Context context, app::Catalog catalog);

}  // namespace lazaret::server
