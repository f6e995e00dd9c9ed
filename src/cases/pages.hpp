#pragma once

#include <limits>

#include "cases/filter.hpp"

// Walking a selection a page at a time, so that memory does not grow with it and no read holds the database for long.

namespace lazaret::cases {

struct Walk {
  bool with_bytes = true;  ///< If not, only each case's `head` is filled.
  bool newest_first = false;
  std::string after{};  ///< The id of the last case of the page before.
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();
};

using EachPage = std::function<Result<>(std::vector<FullCase>&)>;

[[nodiscard]] Result<> each_page(const Desk& desk, const Selection& selection, const Walk& walk, const EachPage& each);

[[nodiscard]] Result<std::int64_t> count_cases(const Desk& desk, const Selection& selection);

/// The cases with these numbers, in the order of their numbers.
[[nodiscard]] Result<std::vector<FullCase>> load_cases(const Desk& desk, std::span<const std::int64_t> seqs);

/// Given a query for case numbers and sizes: as many of the first numbers as fit in memory together, and at least one.
[[nodiscard]] Result<std::vector<std::int64_t>> page_of(const Desk& desk, const std::string& sizes,
                                                        const sql::Params& params);

[[nodiscard]] std::vector<std::int64_t> seqs_of(std::span<const FullCase> page);

/// An expression for the bytes of the case whose number is `seq`.
[[nodiscard]] std::string size_of_case(std::string_view seq);

inline constexpr std::int64_t kPageRows = 5000;

}  // namespace lazaret::cases
