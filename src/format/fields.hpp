#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lazaret/record.hpp"

// Reading and writing the plain-text fields that our stored formats are made of.

namespace lazaret::format {

/// The whole text as a decimal number.
template <std::integral Number>
std::optional<Number> number_from(std::string_view text) {
  Number number{};
  const auto* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.begin(), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

/// Producers write all sorts of numbers as timestamps, so those that no clock could show are clamped.
inline Time from_epoch_ms(std::int64_t ms) {
  constexpr std::int64_t kLimit = Duration::max().count() / 4000;
  return Time(std::chrono::milliseconds(std::max(-kLimit, std::min(ms, kLimit))));
}

inline std::int64_t epoch_ms(Time time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

/// Null if there is none of that name, or if its value is.
inline Bytes last_header(std::span<const Header> headers, std::string_view name) {
  for (std::size_t i = headers.size(); i-- > 0;) {
    if (headers[i].name == name) return headers[i].value;
  }
  return std::nullopt;
}

/// Takes named values out of a list of headers, and remembers the first that was missing or unreadable.
class Fields {
 public:
  explicit Fields(std::span<Header> headers) : headers_(headers) {}

  /// The last header of this name, or null.
  [[nodiscard]] Header* find(std::string_view name) const {
    for (std::size_t i = headers_.size(); i-- > 0;) {
      if (headers_[i].name == name) return &headers_[i];
    }
    return nullptr;
  }

  /// Empty if it is absent.
  [[nodiscard]] std::string text(std::string_view name) const {
    Header* header = find(name);
    return header != nullptr && header->value ? std::move(*header->value) : std::string();
  }

  /// Without an `absent` value, the header is required.
  template <std::integral Number>
  Number number(std::string_view name, std::optional<Number> absent = std::nullopt) {
    const Header* header = find(name);
    const auto value = header != nullptr && header->value ? number_from<Number>(*header->value) : absent;
    if (!value && bad_.empty()) bad_ = name;
    return value.value_or(0);
  }

  Time time(std::string_view name) { return from_epoch_ms(number<std::int64_t>(name, 0)); }

  /// The name of the first bad header. Empty if all were good.
  [[nodiscard]] std::string_view bad() const { return bad_; }

 private:
  std::span<Header> headers_;
  std::string_view bad_;
};

/// Appends a header unless its value is empty.
inline void put(std::vector<Header>& headers, std::string_view name, std::string value) {
  if (!value.empty()) headers.push_back({.name = std::string(name), .value = std::move(value)});
}

}  // namespace lazaret::format
