#pragma once

#include <string>
#include <string_view>

namespace lazaret::format {

/// Part of every cause's id. Raise it when `reason_pattern` changes, so that old causes keep their cases.
inline constexpr int kFingerprintVersion = 1;

/// The first line of a reason, with what differs from record to record masked: a word that has a digit or an `@`
/// becomes `#`, and quoted text becomes `*` unless it names a field.
[[nodiscard]] std::string reason_pattern(std::string_view reason);

}  // namespace lazaret::format
