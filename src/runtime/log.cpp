#include <fmt/chrono.h>

#include <array>
#include <cstdio>

#include "clock/clock.hpp"
#include "lazaret/options.hpp"

namespace lazaret {

void log_to_stderr(LogLevel level, std::string_view line) {
  constexpr std::array kNames{"info", "warning", "error"};
  const auto time = std::chrono::floor<std::chrono::milliseconds>(now());
  // One write, so that threads do not mix their lines; and unchecked, because a closed log must not stop a consumer.
  const auto text = fmt::format("{:%FT%T}Z {}: {}\n", time, kNames.at(std::to_underlying(level)), line);
  std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace lazaret
