#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "format/business_key.hpp"
#include "lazaret/record.hpp"

// What a handler in another process is told beside a record's own bytes.

namespace lazaret::handlers {

struct Subscription {
  std::string group;
  format::BusinessKey business_key{};
};

/// The same through every retry and redrive of a record, and different after each fix. Letters, digits and `-`.
[[nodiscard]] std::string idempotency_key(std::string_view group, const Record& record,
                                          std::span<const Header> headers);

/// Appends the bytes with `%XX` for space, `"`, `%`, `\` and all that is not printable ASCII.
/// The result can stand in an HTTP header and in a JSON string.
void append_percent_encoded(std::string& out, std::string_view bytes);

}  // namespace lazaret::handlers
