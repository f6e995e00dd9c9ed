#pragma once

#include "sql/database.hpp"

namespace lazaret::cases {

/// Brings an empty or an older store up to this build's schema. Refuses a newer one.
[[nodiscard]] Result<> migrate(sql::Database& database);

}  // namespace lazaret::cases
