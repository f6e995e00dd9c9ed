#pragma once

#include "cases/desk.hpp"

namespace lazaret::cases {

struct CollectRequest {
  std::vector<std::string> topics{};  ///< Empty: all that the store remembers on this cluster.

  // A rule that is given replaces the one that the store remembers for those topics.
  std::optional<std::string> business_key{};
  std::optional<std::string> producer_header{};
  std::optional<std::string> version_header{};
};

struct Collected {
  std::string topic;
  std::int64_t added = 0;
  std::int64_t reopened = 0;
  std::int64_t repeats = 0;
  std::int64_t expired = 0;  ///< Offsets that retention deleted before they were collected.
  std::string owner{};       ///< Another store's name, if it is not this one's.
};

/// Stores what is new in dead-letter topics, and what consumers have said about redriven records.
/// The broker's commit follows the store's, so whatever interrupts this loses nothing.
[[nodiscard]] Result<std::vector<Collected>> collect(const Desk& desk, const CollectRequest& request);

}  // namespace lazaret::cases
