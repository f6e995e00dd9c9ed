#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name, and listed in commands.cpp.

namespace lazaret::cli {

// Consume.
[[nodiscard]] Command run_command();
[[nodiscard]] Command waiting_command();
[[nodiscard]] Command skip_command();

// Find.

// Repair.

}  // namespace lazaret::cli
