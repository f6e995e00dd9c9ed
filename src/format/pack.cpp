#include "format/pack.hpp"

#include <vector>

#include "format/fields.hpp"

namespace lazaret::format {

std::string pack(const Message& message) {
  std::string packed;
  const auto append = [&](Bytes bytes) {
    packed.append(bytes ? std::to_string(bytes->size()) : "-").append(":").append(bytes.value_or(""));
  };
  append(message.key);
  append(message.value);
  for (const Header& header : message.headers) {
    append(header.name);
    append(header.value);
  }
  return packed;
}

std::optional<Message> unpack(std::string_view packed) {
  std::vector<std::optional<std::string>> items;
  while (!packed.empty()) {
    const auto colon = packed.find(':');
    if (colon == std::string_view::npos) return std::nullopt;
    const bool null = packed.starts_with("-:");
    const auto size = null ? 0 : number_from<std::size_t>(packed.substr(0, colon));
    packed.remove_prefix(colon + 1);
    if (!size || *size > packed.size()) return std::nullopt;
    items.push_back(null ? std::nullopt : std::optional<std::string>(packed.substr(0, *size)));
    packed.remove_prefix(*size);
  }
  if (items.empty() || items.size() % 2 != 0) return std::nullopt;
  Message message{.key = std::move(items[0]), .value = std::move(items[1])};
  for (std::size_t i = 2; i < items.size(); i += 2) {
    message.headers.push_back({.name = std::move(items[i]).value_or(""), .value = std::move(items[i + 1])});
  }
  return message;
}

}  // namespace lazaret::format
