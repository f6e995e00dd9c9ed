#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "clock/clock.hpp"
#include "format/rfc3339.hpp"
#include "lazaret/record.hpp"

// Numbers, durations, sizes and times as people write them.

namespace lazaret::app {

[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

/// A finite decimal number.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// `250ms`, `1.5s`, `1h30m`, `7d` or `0`, up to a hundred years.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);

/// Bytes: `4096`, `64MiB`, `1GB`. `K`, `M` and `G` alone are powers of 1024, as they are to Java and Docker.
[[nodiscard]] std::optional<std::uint64_t> parse_size(std::string_view text);

/// RFC 3339 with optional seconds, a date (midnight UTC), epoch milliseconds, or a duration before `now`.
[[nodiscard]] std::optional<Time> parse_time(std::string_view text, Time now);

/// The two largest units, such as `1h30m`.
[[nodiscard]] std::string format_duration(Duration duration);

using format::format_time;

}  // namespace lazaret::app
