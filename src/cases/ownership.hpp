#pragma once

#include "cases/filter.hpp"

// One store owns a dead-letter topic, so that two people with two stores cannot each redrive a case. It says so in the
// metadata of a commit that the group `lazaret-cases` keeps on the topic.

namespace lazaret::cases {

inline constexpr const char* kCollectorGroup = "lazaret-cases";

/// Claims the topic if nobody has, and if it is ours commits how far the store has come.
/// Gives the name of the other store that owns it, or nothing.
[[nodiscard]] Result<std::string> assert_ownership(const Desk& desk, const Source& source,
                                                   bool even_from_another = false);

/// Fails unless this store owns the source. Without a cluster, it goes by what was last seen.
[[nodiscard]] Result<> need_ownership(const Desk& desk, std::int64_t source_id);

/// Counts a selection that is about to be changed. Fails unless this store owns all of it.
[[nodiscard]] Result<std::int64_t> count_owned(const Desk& desk, const Selection& selection);

struct TakeOver {
  std::string topic;
  std::string previous_owner;  ///< Empty if it is this store's already.
  std::string owner;
  bool executed = false;
};

/// For a topic that has been collected.
[[nodiscard]] Result<TakeOver> take_over(const Desk& desk, const std::string& topic);

}  // namespace lazaret::cases
