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

/// Makes cases of what a consumer has written to a quarantine topic, as collecting that topic would. Doing both, or
/// this twice, gives each case once. The desk needs its cluster.
[[nodiscard]] Result<> file_quarantined(const Desk& desk, const std::string& topic,
                                        std::vector<format::Envelope> envelopes);

}  // namespace lazaret::cases
