#pragma once

#include <string>
#include <string_view>

// The commands that messages give to a Kafka administrator.

namespace lazaret::kafka {

/// `resources` are options such as `--topic orders`.
[[nodiscard]] std::string grant_command(std::string_view right, std::string_view resources);

[[nodiscard]] std::string alter_command(std::string_view topic, std::string_view settings);

}  // namespace lazaret::kafka
