#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/history.hpp"

// What has happened to the message that holds up a FIFO queue. The broker's own count cannot tell a failure from a
// crash or a restart, nor the culprit from its neighbours. The only thing that a consumer can store for a queue and
// read back at once is an offset, so this is packed into two. docs/formats/rocketmq.md describes the bits.

namespace lazaret::rocketmq {

struct Tally {
  core::History history{};             ///< Without the failure's text.
  std::uint32_t deaths_if_lapsed = 0;  ///< Above 0 while it runs alone.
  std::uint32_t lapses = 0;            ///< The broker's count when this was written, modulo `kLapseModulus`.
  bool after_crash = false;            ///< A consumer died while it held a batch that began here.
};

inline constexpr std::uint32_t kLapseModulus = 256;

using TallyWords = std::array<std::int64_t, 2>;

/// The queue id, in the retry topic, under which a word is stored. `queue` is -1 for the retry topic's own entries.
[[nodiscard]] inline std::int32_t tally_slot(std::int32_t queue, std::size_t word) {
  return 1002 + (2 * queue) + static_cast<std::int32_t>(word);
}

[[nodiscard]] TallyWords pack_tally(const Tally& tally, std::int64_t offset);

/// Nothing if the words are about another offset, or of another version.
[[nodiscard]] std::optional<Tally> unpack_tally(const TallyWords& words, std::int64_t offset);

}  // namespace lazaret::rocketmq
