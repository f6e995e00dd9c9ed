#include "rocketmq/wire/tally.hpp"

#include <algorithm>

namespace lazaret::rocketmq {
namespace {

constexpr std::uint64_t kTallyVersion = 1;

struct Bits {
  unsigned from;
  unsigned count;

  [[nodiscard]] constexpr std::uint64_t mask() const { return (std::uint64_t{1} << count) - 1; }
  [[nodiscard]] std::uint64_t wrapping(std::uint64_t value) const { return (value & mask()) << from; }
  [[nodiscard]] std::uint64_t capped(std::uint64_t value) const { return std::min(value, mask()) << from; }
  [[nodiscard]] std::uint32_t of(std::int64_t word) const {
    return static_cast<std::uint32_t>((static_cast<std::uint64_t>(word) >> from) & mask());
  }
};

// Both words name the offset, since they are written apart.
constexpr Bits kVersionBits{.from = 60, .count = 3};
constexpr Bits kOffsetBits{.from = 42, .count = 18};
constexpr Bits kCrashBit{.from = 36, .count = 1};
constexpr Bits kLapseBits{.from = 28, .count = 8};
constexpr Bits kAttemptBits{.from = 11, .count = 17};
constexpr Bits kWaitBits{.from = 4, .count = 7};
constexpr Bits kDeathBits{.from = 2, .count = 2};
constexpr Bits kTrialBits{.from = 0, .count = 2};
constexpr Bits kMillisecondBits{.from = 0, .count = 42};

std::uint64_t heading(std::int64_t offset) { return kVersionBits.capped(kTallyVersion) | kOffsetBits.wrapping(offset); }

}  // namespace

TallyWords pack_tally(const Tally& tally, std::int64_t offset) {
  const core::History& history = tally.history;
  const auto counts = kLapseBits.wrapping(tally.lapses) | kAttemptBits.capped(history.attempts) |
                      kWaitBits.capped(history.waits) | kDeathBits.capped(history.deaths) |
                      kTrialBits.capped(tally.deaths_if_lapsed) | kCrashBit.capped(tally.after_crash ? 1 : 0);
  const auto since = kMillisecondBits.capped(
      std::chrono::floor<std::chrono::milliseconds>(history.first_failure.time_since_epoch()).count());
  return {static_cast<std::int64_t>(heading(offset) | counts), static_cast<std::int64_t>(heading(offset) | since)};
}

std::optional<Tally> unpack_tally(const TallyWords& words, std::int64_t offset) {
  const auto matches = [&](std::int64_t word) {
    return static_cast<std::uint64_t>(word) >> kOffsetBits.from == heading(offset) >> kOffsetBits.from;
  };
  if (!matches(words[0])) return std::nullopt;
  const Time since(std::chrono::milliseconds(matches(words[1]) ? words[1] & kMillisecondBits.mask() : 0));
  return Tally{.history = {.attempts = kAttemptBits.of(words[0]),
                           .waits = kWaitBits.of(words[0]),
                           .deaths = kDeathBits.of(words[0]),
                           .first_failure = since},
               .deaths_if_lapsed = kTrialBits.of(words[0]),
               .lapses = kLapseBits.of(words[0]),
               .after_crash = kCrashBit.of(words[0]) != 0};
}

}  // namespace lazaret::rocketmq
