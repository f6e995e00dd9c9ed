#pragma once

#include <string>
#include <string_view>

#include "lazaret/error.hpp"

namespace lazaret::handlers {

/// What a shell command prints when it is given `input`. It fails unless the command exits with 0, and also if the
/// command is silent for a minute or prints more than 256 MiB. Ignores SIGPIPE in this process from then on.
[[nodiscard]] Result<std::string> pipe_through(const std::string& command, std::string_view input);

}  // namespace lazaret::handlers
