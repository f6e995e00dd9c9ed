#pragma once

#include <string_view>

namespace lazaret::broker {

/// Whether a group's member is our consumer, which begins its client id like this on either broker.
[[nodiscard]] inline bool is_lazaret(std::string_view client_id) { return client_id.starts_with("lazaret"); }

}  // namespace lazaret::broker
