#pragma once

#include "server/api/call.hpp"

namespace lazaret::api {

/// What needs a person now.
[[nodiscard]] Result<Reply> get_overview(Call& call);

}  // namespace lazaret::api
