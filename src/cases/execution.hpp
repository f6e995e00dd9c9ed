#pragma once

#include "cases/redrive.hpp"

namespace lazaret::cases {

/// Sends a running plan at its pace until it is done, paused, cancelled or told to stop. The caller holds its lock.
/// `entry` is the audit entry of this execution. Gives the reason for which it stopped by itself, or nothing.
[[nodiscard]] Result<std::string> send_plan(const Desk& desk, const Plan& plan, const Pace& pace, std::int64_t entry,
                                            const std::stop_token& stop);

[[nodiscard]] Result<std::int64_t> count_unsent(const Desk& desk, const std::string& plan);

}  // namespace lazaret::cases
