#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"

// What an owner tells the next one through its commit's metadata. docs/formats/commit.md describes the text.

namespace lazaret::kafka {

/// A record of a partition: its offset, or a negative number for an entry that is no source record, such as a redrive.
using RecordId = std::int64_t;

struct Tally {
  RecordId id = 0;
  std::uint32_t deaths = 0;

  bool operator==(const Tally&) const = default;
};

struct Marks {
  std::string topic_id{};
  std::int64_t replay_from = 0;  ///< Every entry of the retry log before this is settled.

  /// Present while an owner is at work: it runs nothing from this offset on. So a new owner that finds it follows a
  /// crash.
  std::optional<std::int64_t> horizon{};
  std::int64_t narrow_until = 0;     ///< A search is under way, in small ranges, up to this offset.
  std::vector<RecordId> suspects{};  ///< Records outside the range that the next owner must run alone.
  std::vector<Tally> tallies{};      ///< Records that have killed their handler alone.
  std::optional<Tally> alone{};      ///< The record that runs alone, with its count should it kill.

  std::string halt{};  ///< For onlookers, why the owner is not moving: `outage`, `paused` or `blocked`.

  bool operator==(const Marks&) const = default;
};

[[nodiscard]] std::string to_metadata(const Marks& marks);

/// Metadata that is not ours gives empty marks. Ours in a newer version, or damaged, is an error.
[[nodiscard]] Result<Marks> marks_from(std::string_view metadata);

}  // namespace lazaret::kafka
