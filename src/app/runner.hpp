#pragma once

#include "app/context.hpp"
#include "lazaret/status.hpp"

namespace lazaret::app {

/// The options of `lazaret run`.
[[nodiscard]] OptionTable runner_options();

/// Consumes into the HTTP endpoint or the child processes that the settings name, until SIGINT or SIGTERM.
[[nodiscard]] Result<Status> run_consumer(const Context& context);

}  // namespace lazaret::app
