#pragma once

#include "cases/desk.hpp"

namespace lazaret::app {

/// Reaches one group through its retry log.
[[nodiscard]] std::shared_ptr<cases::Routing> kafka_routing(std::shared_ptr<broker::Cluster> cluster);

}  // namespace lazaret::app
