#pragma once

#include "cases/display.hpp"
#include "cases/filter.hpp"
#include "format/json_edit.hpp"

namespace lazaret::cases {

struct Edit {
  std::string how;  ///< For the audit trail, so it holds no value.

  /// The new value of each case of a page, or why that case cannot have one. Its own failure ends the fix.
  std::function<Result<std::vector<Result<Blob>>>(std::span<const FullCase>)> apply;
};

/// An edit that takes the cases one by one.
[[nodiscard]] Edit edit_each(std::string how, std::function<Result<Blob>(const FullCase&)> edit);

[[nodiscard]] Edit splice_json(std::vector<format::JsonEdit> edits);

struct FixReport {
  struct Refusal {
    std::string id;
    std::string why;
  };

  std::string how;
  std::int64_t cases = 0;
  std::int64_t changed = 0;
  std::int64_t unchanged = 0;
  std::int64_t failed = 0;
  std::int64_t up_to = 0;
  bool executed = false;
  std::vector<Difference> diffs{};  ///< Of the first few, as are the refusals.
  std::vector<Refusal> refusals{};
};

/// Gives each case whose value the edit changes a new revision beside its original.
[[nodiscard]] Result<FixReport> fix_cases(const Desk& desk, const Filter& filter, const Edit& edit,
                                          const Display& display);

inline constexpr std::int64_t kCasesShown = 10;

}  // namespace lazaret::cases
