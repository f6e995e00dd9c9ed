#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Other people's bytes, made safe to show.

namespace lazaret::app {

/// One line that cannot steer a terminal: controls, direction overrides and bytes that are not UTF-8 become escapes.
[[nodiscard]] std::string printable(std::string_view text);

/// The terminal columns that printable text takes.
[[nodiscard]] std::size_t width(std::string_view text);

/// Printable text cut to at most `columns`, ending in an ellipsis if anything was cut.
[[nodiscard]] std::string clip(std::string_view text, std::size_t columns);

/// Appends a quoted JSON string that is as safe on a terminal as `printable`.
void append_json_string(std::string& out, std::string_view text);

/// The word as a POSIX shell must be given it.
[[nodiscard]] std::string shell_word(std::string_view word);

/// A URL without its password and its query, which often holds a token. Other text is returned as it is.
[[nodiscard]] std::string redact_url(std::string_view url);

inline constexpr std::string_view kRedacted = "[redacted]";

}  // namespace lazaret::app
