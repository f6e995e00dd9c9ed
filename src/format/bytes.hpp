#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lazaret::format {

/// What Windows puts before UTF-8 text.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// One to eight bytes as a signed big-endian number.
[[nodiscard]] std::optional<std::int64_t> big_endian(std::string_view bytes);

/// Whether it is UTF-8 without a NUL, which is what every database keeps as text.
[[nodiscard]] bool is_text(std::string_view bytes);

/// Leaves text as it is. In anything else, NULs and the bytes that are not UTF-8 become `\xNN`.
void make_text(std::string& bytes);

/// Lines of an offset, sixteen bytes in hex, and those of them that are ASCII.
[[nodiscard]] std::string hex_dump(std::string_view bytes);

}  // namespace lazaret::format
