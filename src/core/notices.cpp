#include "core/notices.hpp"

#include <fmt/format.h>

namespace lazaret::core {

using namespace std::chrono_literals;

std::optional<std::string> Notices::admit(std::string_view kind, Time now) {
  // Kinds can come from users' text. They share a fixed number of counters, which bounds memory and the log's rate.
  constexpr std::size_t kCounters = 509;
  Kind& seen = kinds_[boost::hash<std::string_view>{}(kind) % kCounters];
  if (now < seen.quiet_until) {
    ++seen.left_out;
    return std::nullopt;
  }
  seen.quiet_until = now + 30s;
  const auto left_out = std::exchange(seen.left_out, 0);
  return left_out == 0 ? "" : fmt::format(" (and {} more like it since the last such line)", left_out);
}

std::string spoken(Duration duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  if (duration < 1s) return fmt::format("{:.0f}ms", seconds * 1000);
  if (duration < 1min) return fmt::format("{:.2g}s", seconds);
  if (duration < 1h) return fmt::format("{:.2g}m", seconds / 60);
  return fmt::format("{:.3g}h", seconds / 3600);
}

}  // namespace lazaret::core
