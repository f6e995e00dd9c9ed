#include "kafka/properties/draft.hpp"

#include <fmt/format.h>

namespace lazaret::kafka {

std::optional<PropertyLine> Draft::take(std::string_view name) {
  const auto found = lines.find(name);
  if (found == lines.end()) return std::nullopt;
  return std::move(lines.extract(found).mapped());
}

std::optional<std::string> Draft::take_value(std::string_view name) {
  const auto line = take(name);
  return line && !line->value.empty() ? std::optional(line->value) : std::nullopt;
}

std::unexpected<Error> Draft::refuse(const PropertyLine& line, std::string_view why) const {
  return fail(fmt::format("{}:{}: {}: {}", file, line.number, line.name, why), Error::Kind::usage);
}

}  // namespace lazaret::kafka
