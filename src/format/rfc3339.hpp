#pragma once

#include <string>

#include "lazaret/record.hpp"

namespace lazaret::format {

/// RFC 3339 in UTC.
[[nodiscard]] std::string format_time(Time time, bool with_milliseconds = false);

}  // namespace lazaret::format
