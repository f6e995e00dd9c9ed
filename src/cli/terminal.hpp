#pragma once

#include <cstdint>
#include <string_view>

#include "lazaret/options.hpp"

// The two output streams, and the progress bar that must get out of their way. Any thread may call these.

namespace lazaret::cli {

void print_data(std::string_view text);

/// One line on standard error.
void print_note(std::string_view line);

/// A `Log` for people: no time, and a level only when it is a warning or an error.
void print_log(LogLevel level, std::string_view line);

/// On a terminal, a bar once the work has taken a moment. Elsewhere, a line every ten seconds.
void show_progress(std::string_view what, std::uint64_t done, std::uint64_t total);

void hide_progress();

}  // namespace lazaret::cli
