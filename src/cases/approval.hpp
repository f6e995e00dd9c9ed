#pragma once

#include "cases/plan.hpp"

// A second person's approval of redrives. The store holds the rule, so that it binds every program that uses the store.

namespace lazaret::cases {

/// A policy is on while the store has a row of its name.
[[nodiscard]] Result<bool> has_policy(const Desk& desk, std::string_view policy);
[[nodiscard]] Result<> set_policy(const Desk& desk, std::string_view policy, bool on);

[[nodiscard]] Result<bool> is_approval_required(const Desk& desk);

/// A change is audited.
[[nodiscard]] Result<> require_approval(const Desk& desk, bool required);

/// Empty until somebody has approved.
[[nodiscard]] Result<std::string> approver_of(const Desk& desk, const std::string& plan);

/// The desk's person must be signed in. Refuses the plan's maker, as `denied`.
[[nodiscard]] Result<PlanStatus> approve_plan(const Desk& desk, const std::string& id);

/// Fails, as `denied`, if approval is required and nobody but the desk's person, who is signed in, has given it.
[[nodiscard]] Result<> need_approval(const Desk& desk, const std::string& plan);

}  // namespace lazaret::cases
