#pragma once

#include "cases/filter.hpp"

namespace lazaret::cases {

enum class Step : std::uint8_t { discard, undo_discard, close, undo_close, purge };

struct StateChange {
  std::string action;
  std::string selection;
  std::int64_t cases = 0;
  std::map<std::string, std::int64_t> states{};  ///< How many of them were in each.
  std::int64_t up_to = 0;
  bool executed = false;

  struct Copy {
    std::string place;
    std::string what;
  };
  std::vector<Copy> remaining_copies{};  ///< What a purge cannot reach.
};

/// A purge deletes the keys, values, headers and error texts of closed cases. Their ids, origins and audit trails stay,
/// so that they are not collected again.
[[nodiscard]] Result<StateChange> change_state(const Desk& desk, const Filter& filter, Step step);

}  // namespace lazaret::cases
