#pragma once

#include <string>
#include <string_view>

#include "lazaret/error.hpp"

namespace lazaret::kafka {

/// Of two names for one setting, the one that Java shares, so that one spelling overrides the other.
[[nodiscard]] std::string usual_name(std::string_view name);

/// Whether the setting's value must never be printed.
[[nodiscard]] bool is_secret(std::string_view name);

/// Fails with `not_found` if librdkafka has no such setting, and with `usage` if it refuses the value.
[[nodiscard]] Result<> check_property(const std::string& name, const std::string& value);

}  // namespace lazaret::kafka
