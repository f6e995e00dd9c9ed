#pragma once

#include "app/context.hpp"
#include "cases/collect.hpp"
#include "cases/display.hpp"
#include "cases/dry_run.hpp"
#include "cases/redrive.hpp"
#include "format/business_key.hpp"

// From settings to the case store, and to the requests that it takes.

namespace lazaret::app {

/// Which dead-letter topics to collect, and how to label their cases. Every command on cases has these.
[[nodiscard]] OptionTable source_options();
[[nodiscard]] OptionTable filter_options();
[[nodiscard]] OptionTable display_options();

/// Makes a desk act for the context's person.
void hand_over(cases::Desk& desk, const Context& context);

/// Opens the store, and connects if any broker is named.
[[nodiscard]] Result<cases::Desk> open_desk(const Context& context);

/// Opens the store beside a connection that is open already.
[[nodiscard]] Result<cases::Desk> open_desk(const Context& context, std::shared_ptr<broker::Cluster> cluster);

[[nodiscard]] Result<format::BusinessKey> business_key_of(const Settings& settings);
[[nodiscard]] Result<cases::CollectRequest> collect_request(const Settings& settings);

/// Opens the store and, if any broker is named, collects.
[[nodiscard]] Result<cases::Desk> open_fresh_desk(const Context& context);

/// From `source_options` and `filter_options`.
[[nodiscard]] Result<cases::Filter> filter_of(const Settings& settings);

/// From `display_options`.
[[nodiscard]] Result<format::Mask> mask_of(const Settings& settings);
[[nodiscard]] Result<cases::Display> display_of(const Settings& settings);

/// The filter of a change, with `id` and `all`. Refuses to take every case unless `all` says so.
[[nodiscard]] Result<cases::Filter> target_of(const Settings& settings, bool sources_are_chosen);

/// These two take the options of `redrive`.
[[nodiscard]] cases::PlanRequest plan_request(const Settings& settings, cases::Filter filter);
[[nodiscard]] cases::Pace pace_of(const Settings& settings);

}  // namespace lazaret::app
