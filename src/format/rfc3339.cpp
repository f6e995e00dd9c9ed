#include "format/rfc3339.hpp"

#include <fmt/compile.h>

namespace lazaret::format {

std::string format_time(Time time, bool with_milliseconds) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(std::chrono::floor<std::chrono::milliseconds>(time - day));
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z"), static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     with_milliseconds ? fmt::format(FMT_COMPILE(".{:03}"), clock.subseconds().count()) : "");
}

}  // namespace lazaret::format
