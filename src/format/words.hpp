#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace lazaret::format {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower(std::string_view text);

/// Takes what stands before the first separator off `text`, and the separator too.
inline std::string_view take_until(std::string_view& text, char separator) {
  const auto piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// The pieces between separators, trimmed, without the empty ones.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// " Did you mean X?" with `prefix` before X, if one of `known` is a slip of the finger away. Otherwise nothing.
[[nodiscard]] std::string suggestion(std::string_view typed, const std::vector<std::string_view>& known,
                                     std::string_view prefix = {});

}  // namespace lazaret::format
