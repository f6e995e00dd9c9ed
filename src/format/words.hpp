#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lazaret::format {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower(std::string_view text);

/// The pieces between separators, trimmed, without the empty ones.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// " Did you mean X?" with `prefix` before X, if one of `known` is a slip of the finger away. Otherwise nothing.
[[nodiscard]] std::string suggestion(std::string_view typed, const std::vector<std::string_view>& known,
                                     std::string_view prefix = {});

}  // namespace lazaret::format
