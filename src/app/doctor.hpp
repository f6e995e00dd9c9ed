#pragma once

#include "app/watching.hpp"

namespace lazaret::app {

/// Fills in what the brokers know of a patient that has its group or its topics, and judges it. It changes nothing, and
/// opens no case store.
[[nodiscard]] Result<std::vector<watch::Finding>> examine(const Context& context, broker::Cluster& cluster,
                                                          watch::Patient patient, Duration window);

}  // namespace lazaret::app
