#pragma once

#include <istream>

#include "cases/filter.hpp"

namespace lazaret::cases {

/// Gives each selected case, with all of its history, as a line of JSON with its newline. Returns their number.
[[nodiscard]] Result<std::int64_t> export_cases(const Desk& desk, const Filter& filter,
                                                const std::function<Result<>(std::string_view)>& write);

struct Imported {
  std::int64_t cases = 0;
  std::int64_t added = 0;
  std::int64_t replaced = 0;  ///< The store had them, untouched or purged.
  std::int64_t kept = 0;      ///< The store has a history of its own for them, or the archive adds nothing.
  bool executed = false;
};

/// Takes all of an export, or none of it. `label` names the input in errors and in the audit trail.
[[nodiscard]] Result<Imported> import_cases(const Desk& desk, std::istream& input, const std::string& label);

}  // namespace lazaret::cases
