#pragma once

#include "app/settings.hpp"

// Command lines for a person to paste into a POSIX shell.

namespace lazaret::app {

/// `lazaret WORDS...`, quoted.
[[nodiscard]] std::string command_line(const std::vector<std::string>& words);

/// The flags by which this process was told where its brokers and its store are, without secrets, each behind a space.
[[nodiscard]] std::string connection_flags(const Settings& settings);

}  // namespace lazaret::app
