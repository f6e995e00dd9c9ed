#pragma once

#include "cases/desk.hpp"

namespace lazaret::cases {

/// Each part that is given narrows the selection. With a cluster, only that cluster's cases are selected.
struct Filter {
  std::vector<std::string> ids{};  ///< Whole, or a beginning that only one case has.
  std::vector<std::string> sources{};
  std::vector<State> states{};  ///< Empty: all but the purged.
  std::string topic{};
  std::string group{};
  std::string cause{};          ///< Its id, or a beginning of it.
  std::string plan{};           ///< The cases that it holds.
  std::optional<Time> since{};  ///< Of the last failure, as is `until`.
  std::optional<Time> until{};
  Blob key{};
  Blob business_key{};
  std::vector<std::string> headers{};  ///< `NAME` or `NAME=VALUE`.
  std::string text{};                  ///< In the original value or a fixed one.
  std::string error{};                 ///< In the reason or the error's type.
  std::string producer{};
  std::string version{};
  std::optional<std::int64_t> up_to{};  ///< That of an earlier selection, to leave out what was collected since.
};

/// The filter in words, for a plan and for the audit trail. Empty if it selects everything.
[[nodiscard]] std::string describe(const Filter& filter);

/// A filter as a condition on `cases c`. It holds the cases that were there when it was made.
struct Selection {
  std::string condition;
  std::int64_t up_to = 0;  ///< The store's last `seq` that it may hold.
  std::vector<std::pair<sql::Param::Type, std::string>> values{};
  bool by_cause = false;  ///< Its pages are to be ordered by cause first, which changes only the index that is used.

  [[nodiscard]] sql::Params params() const;
};

/// Fails on an id, a cause or a source that the store does not have.
[[nodiscard]] Result<Selection> select_cases(const Desk& desk, const Filter& filter);

/// The selection of a change that applies to cases in `allowed` states. A case that is named by its id and is in
/// another state is an error. Without ids or states, it takes those in `usual` states.
[[nodiscard]] Result<Selection> select_for_change(const Desk& desk, Filter filter, std::string_view verb,
                                                  const std::vector<State>& allowed, const std::vector<State>& usual);

/// The one whole id in a table that begins like this.
[[nodiscard]] Result<std::string> complete_id(const Desk& desk, std::string_view table, std::string_view noun,
                                              std::string_view beginning);

}  // namespace lazaret::cases
