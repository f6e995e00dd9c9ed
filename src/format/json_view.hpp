#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// JSON for people to read. Numbers and strings keep their spelling. Each text must have passed `check_json`.

namespace lazaret::format {

[[nodiscard]] std::string json_pretty(std::string_view text);

struct JsonChange {
  std::string pointer;
  std::optional<std::string_view> before;  ///< Nothing if it was added.
  std::optional<std::string_view> after;   ///< Nothing if it was removed.
};

/// The smallest parts that differ. Spacing and the order of members do not count.
[[nodiscard]] std::vector<JsonChange> json_diff(std::string_view before, std::string_view after);

}  // namespace lazaret::format
