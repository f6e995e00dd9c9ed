#pragma once

#include "cases/desk.hpp"

// What becomes of a case after it is sent.

namespace lazaret::cases {

/// Names a delivery to a consumer, which gives it back on its receipt.
[[nodiscard]] std::string ticket_for(const std::string& plan, std::int64_t seq);

/// These need a transaction. A case that has since been taken by another plan keeps its state.
[[nodiscard]] Result<> mark_handled(const Desk& desk, const std::string& plan, std::span<const std::int64_t> seqs);
[[nodiscard]] Result<> mark_failed(const Desk& desk, const std::string& plan, std::span<const std::int64_t> seqs);

/// Notes where a topic ends, before a plan first writes to it. Receipts are looked for from there.
[[nodiscard]] Result<> expect_receipts(const Desk& desk, const std::string& plan, const broker::TopicInfo& topic);

/// Applies the receipts that Lazaret consumers have written since the last call.
[[nodiscard]] Result<> read_receipts(const Desk& desk);

/// Whether a plan has a delivery with this outcome.
[[nodiscard]] Result<bool> has_outcome(const Desk& desk, const std::string& plan, Outcome outcome);

}  // namespace lazaret::cases
