#pragma once

#include <string>
#include <vector>

namespace lazaret::cli {

/// Runs `lazaret WORDS...`, and returns its exit code.
[[nodiscard]] int run_program(std::vector<std::string> words);

}  // namespace lazaret::cli
