#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name, and listed in commands.cpp.

namespace lazaret::cli {

// Consume.

// Find.

// Repair.

}  // namespace lazaret::cli
