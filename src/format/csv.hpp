#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "lazaret/error.hpp"

namespace lazaret::format {

/// Gives each cell under the title `column` to `each`, trimmed, and skips the empty ones. Rows above the titles are
/// passed over, and the separator is the one of comma, semicolon, tab and bar under which that title is a cell.
/// With no `column`, each line is one cell.
[[nodiscard]] Result<> read_csv_column(std::string_view text, std::string_view column,
                                       const std::function<void(std::string_view)>& each);

/// Quoted, and behind an apostrophe if a spreadsheet would take it for a formula.
[[nodiscard]] std::string csv_cell(std::string_view text);

}  // namespace lazaret::format
