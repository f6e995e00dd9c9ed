#pragma once

#include "cases/desk.hpp"

namespace lazaret::cases {

/// Whether a source stands for cases that were put straight into the store. No topic can have such a name.
[[nodiscard]] inline bool is_direct(std::string_view source) { return source.starts_with("direct:"); }

/// Makes cases of records of one topic that are in no dead-letter topic, under the source `direct:TOPIC` and with an
/// audit entry. Gives the number that the store did not have. The first `business_key` rule of a source stays.
[[nodiscard]] Result<std::int64_t> file_directly(const Desk& desk, std::string_view action,
                                                 std::vector<format::Envelope> envelopes,
                                                 const std::string& business_key);

}  // namespace lazaret::cases
