#include "app/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <span>

#include "format/fields.hpp"
#include "format/words.hpp"

namespace lazaret::app {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr std::array<Unit, 6> kTimeUnits{
    {{"d", 86'400e6}, {"h", 3'600e6}, {"m", 60e6}, {"s", 1e6}, {"ms", 1e3}, {"us", 1}}};
constexpr std::array<Unit, 14> kSizeUnits{{{"", 1},
                                           {"b", 1},
                                           {"k", 0x1p10},
                                           {"ki", 0x1p10},
                                           {"kib", 0x1p10},
                                           {"kb", 1e3},
                                           {"m", 0x1p20},
                                           {"mi", 0x1p20},
                                           {"mib", 0x1p20},
                                           {"mb", 1e6},
                                           {"g", 0x1p30},
                                           {"gi", 0x1p30},
                                           {"gib", 0x1p30},
                                           {"gb", 1e9}}};
constexpr double kLongestMicroseconds = 100 * 365 * 86'400e6;
constexpr double kLargestSize = 0x1p50;
constexpr std::string_view kDigits = "0123456789.";

/// Cuts the first `length` bytes, or all there are, off `text`.
std::string_view take_front(std::string_view& text, std::size_t length) {
  const auto front = text.substr(0, length);
  text.remove_prefix(front.size());
  return front;
}

/// Takes a number and its unit off the front.
std::optional<double> take_quantity(std::string_view& text, std::span<const Unit> units) {
  const auto number = parse_number(take_front(text, text.find_first_not_of(kDigits)));
  const auto unit =
      std::ranges::find(units, format::lower(format::trim(take_front(text, text.find_first_of(kDigits)))), &Unit::name);
  return number && unit != units.end() ? std::optional(*number * unit->size) : std::nullopt;
}

std::optional<Time> parse_calendar(std::string text) {
  Duration fraction{};
  if (const auto dot = text.find('.'); dot != std::string::npos) {
    const auto digits = text.substr(dot, text.find_first_not_of(kDigits, dot) - dot);
    const auto parsed = parse_duration(digits + "s");
    if (!parsed) return std::nullopt;
    fraction = *parsed;
    text.erase(dot, digits.size());
  }
  std::ranges::replace(text, 'T', ' ');
  for (const char* pattern : {"%Y-%m-%d %H:%M:%S %z", "%Y-%m-%d %H:%M %z", "%Y-%m-%d"}) {
    std::tm parts{};
    const char* end = strptime(text.c_str(), pattern, &parts);
    if (end == nullptr || *end != '\0' || parts.tm_year < 0) continue;
    const auto date = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    if (!date.ok()) return std::nullopt;
    const std::chrono::seconds clock((parts.tm_hour * 3600) + (parts.tm_min * 60) + parts.tm_sec - parts.tm_gmtoff);
    return std::chrono::sys_days(date) + clock + fraction;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) { return format::number_from<std::int64_t>(text); }

std::optional<double> parse_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<Duration> parse_duration(std::string_view text) {
  if (text == "0") return Duration{};
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const auto part = take_quantity(text, kTimeUnits);
    if (!part) return std::nullopt;
    total += *part;
  }
  return total <= kLongestMicroseconds ? std::optional(Duration(std::llround(total))) : std::nullopt;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  const auto bytes = take_quantity(text, kSizeUnits);
  if (!bytes || !text.empty() || *bytes > kLargestSize) return std::nullopt;
  return static_cast<std::uint64_t>(*bytes);
}

std::optional<Time> parse_time(std::string_view text, Time now) {
  if (const auto ago = parse_duration(text)) return now - *ago;
  // Fewer digits would be seconds, or a year, and be read as a day in 1970.
  const auto epoch = parse_integer(text);
  if (epoch && *epoch > 0 && text.size() == 13) return Time(std::chrono::milliseconds(*epoch));
  return parse_calendar(std::string(text));
}

std::string format_duration(Duration duration) {
  std::string text = duration < Duration{} ? "-" : "";
  auto rest = std::abs(duration.count());
  int places = 0;
  for (const auto& unit : kTimeUnits) {
    const auto size = static_cast<std::int64_t>(unit.size);
    if (rest >= size) text += fmt::format("{}{}", rest / size, unit.name);
    if (places > 0 || rest >= size) ++places;
    if (places == 2) break;
    rest %= size;
  }
  return text.empty() ? "0s" : text;
}

}  // namespace lazaret::app
