#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lazaret::format {

[[nodiscard]] std::string to_base64(std::string_view bytes);

/// Nothing unless it is padded base64 of the standard alphabet.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view encoded);

}  // namespace lazaret::format
