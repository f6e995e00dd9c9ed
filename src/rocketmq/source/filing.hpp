#pragma once

#include <functional>
#include <span>

#include "rocketmq/source/sites.hpp"
#include "rocketmq/wire/entry.hpp"

// The writes that make a fate durable. They block.

namespace lazaret::rocketmq {

/// Puts envelopes of one quarantine topic into the case store. Doing it twice changes nothing.
using KeepCases = std::function<Result<>(const std::string& quarantine_topic, std::vector<format::Envelope> envelopes)>;

struct Filing {
  Site site{};
  std::optional<Entry> entry{};      ///< What waits, or, by its envelope, what is quarantined.
  std::optional<Receipt> receipt{};  ///< Written last.
  Result<> result{};
  std::function<void(Filing&)> then{};
};

/// Writes to the retry topic. An entry that is not due is left with the broker's timer.
void file_entries(Client& client, std::span<Filing> filings);

/// Writes to the case store, which outlives the broker's retention, and to the quarantine topic.
void file_quarantines(Client& client, const KeepCases& keep, std::span<Filing> filings);

}  // namespace lazaret::rocketmq
