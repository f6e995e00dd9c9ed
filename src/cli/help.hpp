#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace lazaret::cli {

[[nodiscard]] std::string program_help(const std::vector<CommandGroup>& groups);
[[nodiscard]] std::string command_help(const Command& command);

}  // namespace lazaret::cli
