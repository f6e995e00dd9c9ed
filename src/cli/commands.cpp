#include "cli/commands.hpp"

namespace lazaret::cli {

std::vector<CommandGroup> command_groups() {
  return {
      {.title = "Consume", .commands = {run_command(), waiting_command(), skip_command()}},

      {.title = "Find", .commands = {}},

      {.title = "Repair", .commands = {}},
  };
}

}  // namespace lazaret::cli
