#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lazaret/record.hpp"

namespace lazaret::format {

/// A message as one string: key, value, then each header's name and value, each as `<size>:<bytes>` or `-:` for null.
[[nodiscard]] std::string pack(const Message& message);
[[nodiscard]] std::optional<Message> unpack(std::string_view packed);

}  // namespace lazaret::format
