#pragma once

#include <string>

#include "lazaret/error.hpp"

namespace lazaret::kafka {

/// The whole of a settings file or a key store. One of 4 MiB or more is refused as the wrong file.
[[nodiscard]] Result<std::string> read_small_file(const std::string& path);

/// The same, refusing what is binary or UTF-16.
[[nodiscard]] Result<std::string> read_small_text(const std::string& path);

}  // namespace lazaret::kafka
