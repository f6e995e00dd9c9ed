#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"

// Finds the parts of a JSON text without converting them, so that numbers and spacing can be left as they were written.
// Every view that is returned lies inside the text that was given.

namespace lazaret::format {

/// Fails unless all of the text is one JSON value. Numbers may have any size.
[[nodiscard]] Result<> check_json(std::string_view text);

/// A member of an object, or an element of an array, whose name is then its index.
struct JsonChild {
  std::string name;
  std::string_view whole;  ///< From the name to the end of the value.
  std::string_view value;
};

/// The text without the spaces and the byte order mark around its value.
[[nodiscard]] std::string_view json_root(std::string_view text);

/// Nothing if the text is not an object or an array. Children are only skimmed, not checked.
[[nodiscard]] std::optional<std::vector<JsonChild>> json_children(std::string_view text);

/// The steps of an RFC 6901 pointer.
[[nodiscard]] Result<std::vector<std::string>> parse_pointer(std::string_view pointer);

/// A slash and the escaped name, which is how a pointer goes on to that member.
[[nodiscard]] std::string pointer_step(std::string_view name);

/// The value at the end of the steps. Of a repeated name the last counts, as it does for most decoders.
[[nodiscard]] std::optional<std::string_view> json_find(std::string_view text, std::span<const std::string> steps);

/// A string's content, or any other value as it was written.
[[nodiscard]] std::string json_plain(std::string_view value);

}  // namespace lazaret::format
