#pragma once

// Everything that a consumer needs.

#include "lazaret/consumer.hpp"  // IWYU pragma: export
#include "lazaret/json.hpp"      // IWYU pragma: export
