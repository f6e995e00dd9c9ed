#pragma once

#include "lazaret/record.hpp"

namespace lazaret::kafka {

/// For a `Record` whose handle is a librdkafka message.
extern const detail::Backing kMessageBacking;

}  // namespace lazaret::kafka
