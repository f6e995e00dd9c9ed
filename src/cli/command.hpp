#pragma once

#include <string_view>
#include <vector>

#include "app/context.hpp"
#include "app/option.hpp"
#include "cli/output.hpp"
#include "lazaret/error.hpp"

namespace lazaret::cli {

using app::Repeat;
using app::Type;

struct Example {
  std::string_view what;
  std::string_view line;  ///< What follows `lazaret`.
};

/// A command turns settings into a request to src/app, and prints the structs that come back.
struct Command {
  std::string_view name;
  std::string_view summary;    ///< One line, without a full stop.
  std::string_view details{};  ///< Paragraphs for its help, which wraps them.
  app::OptionTable options{};  ///< Beside the common ones.
  bool changes_data = false;   ///< Adds `--execute` and `--reason`.
  std::vector<Example> examples{};
  Result<> (*run)(const app::Context& context, Output& out) = nullptr;
};

struct CommandGroup {
  std::string_view title;
  std::vector<Command> commands;
};

/// Every command, in the order of the help.
[[nodiscard]] std::vector<CommandGroup> command_groups();

/// Its own, and those that it shares with other commands.
[[nodiscard]] app::OptionTable all_options(const Command& command);

[[nodiscard]] app::Catalog catalog_of(const std::vector<CommandGroup>& groups);

}  // namespace lazaret::cli
