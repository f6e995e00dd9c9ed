#pragma once

#include <memory>
#include <string>

#include "broker/cluster.hpp"
#include "lazaret/options.hpp"

namespace lazaret::kafka {

/// Returns once a broker has answered, or within ten seconds with the reason why none did.
/// With no `brokers`, the properties' `bootstrap.servers` are used.
[[nodiscard]] Result<std::unique_ptr<broker::Cluster>> connect(const std::string& brokers, const Properties& properties,
                                                               const Log& log);

}  // namespace lazaret::kafka
