#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>
#include <string_view>

#include "lazaret/options.hpp"

namespace lazaret::core {

/// A log in which a repeated event is counted, not written again. Not thread-safe.
class Notices {
 public:
  explicit Notices(Log log) : log_(std::move(log)) {}

  void say(LogLevel level, std::string_view line) const {
    if (log_) log_(level, line);
  }

  /// Writes `line()` at most once in half a minute for each `kind`, and then says how many were left out.
  template <class Line>
  void repeated(LogLevel level, std::string_view kind, Time now, const Line& line) {
    if (auto suffix = admit(kind, now)) say(level, line() + *suffix);
  }

 private:
  struct Kind {
    Time quiet_until{};
    std::uint64_t left_out = 0;
  };

  std::optional<std::string> admit(std::string_view kind, Time now);

  Log log_;
  boost::unordered_flat_map<std::size_t, Kind> kinds_;
};

/// A duration as a person would say it: `250ms`, `10s`, `1.5h`.
[[nodiscard]] std::string spoken(Duration duration);

}  // namespace lazaret::core
