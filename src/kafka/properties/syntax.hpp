#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"

// The two grammars of a client's settings file. Their errors never quote a value.

namespace lazaret::kafka {

struct PropertyLine {
  std::string name;
  std::string value;
  std::size_t number = 0;
};

enum class Backslash : bool {
  literal,  ///< As librdkafka's tools read a file.
  escapes,  ///< As Java does: escapes, and continuation lines.
};

/// Names and values in the order of the file, trimmed as Kafka trims them.
[[nodiscard]] Result<std::vector<PropertyLine>> parse_property_lines(std::string_view text, Backslash backslash);

struct LoginModule {
  std::string name;
  std::map<std::string, std::string> options;
};

/// The value of `sasl.jaas.config`.
[[nodiscard]] Result<LoginModule> parse_jaas(std::string_view text);

}  // namespace lazaret::kafka
