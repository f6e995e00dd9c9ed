#pragma once

#include <string>
#include <vector>

#include "app/settings.hpp"

namespace lazaret::cli {

/// What the words after a command's name give. `help` is among the options if they ask for it.
[[nodiscard]] Result<app::Layer> parse_flags(const app::OptionTable& options, std::vector<std::string> words);

}  // namespace lazaret::cli
