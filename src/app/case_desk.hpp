#pragma once

#include "app/context.hpp"
#include "cases/collect.hpp"
#include "cases/display.hpp"
#include "cases/filter.hpp"

// From settings to the case store, and to the requests that it takes.

namespace lazaret::app {

/// Which dead-letter topics to collect, and how to label their cases. Every command on cases has these.
[[nodiscard]] OptionTable source_options();
[[nodiscard]] OptionTable filter_options();
[[nodiscard]] OptionTable display_options();

/// Opens the store, and connects if any broker is named.
[[nodiscard]] Result<cases::Desk> open_desk(const Context& context);

/// Opens the store beside a connection that is open already.
[[nodiscard]] Result<cases::Desk> open_desk(const Context& context, std::shared_ptr<broker::Cluster> cluster);

[[nodiscard]] Result<cases::CollectRequest> collect_request(const Settings& settings);

/// Opens the store and, if any broker is named, collects.
[[nodiscard]] Result<cases::Desk> open_fresh_desk(const Context& context);

/// From `source_options` and `filter_options`.
[[nodiscard]] Result<cases::Filter> filter_of(const Settings& settings);

/// From `display_options`.
[[nodiscard]] Result<cases::Display> display_of(const Settings& settings);

}  // namespace lazaret::app
