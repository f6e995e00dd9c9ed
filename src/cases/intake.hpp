#pragma once

#include "cases/letters.hpp"

namespace lazaret::cases {

struct Intake {
  std::int64_t added = 0;
  std::int64_t reopened = 0;
  std::int64_t repeats = 0;  ///< Letters that the store had already.
};

/// Stores a batch and its positions in one transaction, and adds to `intake`. Storing it twice changes nothing.
[[nodiscard]] Result<> store_batch(const Desk& desk, const Source& source, Batch batch, Intake& intake);

}  // namespace lazaret::cases
