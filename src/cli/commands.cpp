#include "cli/commands.hpp"

namespace lazaret::cli {

std::vector<CommandGroup> command_groups() {
  return {
      {.title = "Consume", .commands = {run_command(), waiting_command(), skip_command()}},

      {.title = "Watch",
       .commands = {lag_command(), doctor_command(), isolate_command(), trace_command(), reconcile_command(),
                    serve_command(), tokens_command()}},

      {.title = "Find",
       .commands = {causes_command(), cases_command(), show_command(), collect_command(), audit_command(),
                    export_command()}},

      {.title = "Repair",
       .commands = {fix_command(), redrive_command(), plans_command(), verify_command(), discard_command(),
                    close_command(), purge_command(), import_command(), take_over_command()}},

      {.title = "Set up", .commands = {completion_command()}},
  };
}

app::OptionTable all_options(const Command& command) {
  auto options = command.options;
  if (command.changes_data) options.append_range(app::change_options());
  options.append_range(app::common_options());
  return options;
}

app::Catalog catalog_of(const std::vector<CommandGroup>& groups) {
  app::Catalog catalog;
  for (const auto& group : groups) {
    for (const auto& command : group.commands) catalog[command.name] = all_options(command);
  }
  return catalog;
}

}  // namespace lazaret::cli
