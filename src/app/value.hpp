#pragma once

#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "lazaret/record.hpp"

// What a command's result struct becomes on its way to a table or to JSON.

namespace lazaret::app {

struct Value;
struct Field;
using List = std::vector<Value>;
using Object = std::vector<Field>;

struct Value {
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Time, Duration, List, Object> data;
};

struct Field {
  std::string name;
  Value value;
};

/// Converts numbers, text, times, durations, optionals, ranges, maps with text keys, enums that have a `name()`, and
/// plain structs of these. A member's name is its field's, less a trailing underscore: `class_` is `class`.
template <class T>
[[nodiscard]] Value to_value(const T& item) {
  if constexpr (std::same_as<T, Value>) {
    return item;
  } else if constexpr (std::same_as<T, bool> || std::same_as<T, double> || std::same_as<T, Time> ||
                       std::same_as<T, Duration> || std::same_as<T, Object>) {
    return {item};
  } else if constexpr (std::integral<T>) {
    return {static_cast<std::int64_t>(item)};
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return {std::string(item)};
  } else if constexpr (std::is_enum_v<T>) {
    return {std::string(name(item))};
  } else if constexpr (requires { item.has_value(); }) {
    return item.has_value() ? to_value(*item) : Value{};
  } else if constexpr (requires { typename T::mapped_type; }) {
    Object object;
    for (const auto& [key, mapped] : item) object.push_back({std::string(key), to_value(mapped)});
    return {std::move(object)};
  } else if constexpr (requires { item.begin(); }) {
    List list;
    for (const auto& element : item) list.push_back(to_value(element));
    return {std::move(list)};
  } else {
    Object object;
    object.reserve(boost::pfr::tuple_size_v<T>);
    boost::pfr::for_each_field_with_name(item, [&](std::string_view member, const auto& field) {
      if (member.ends_with('_')) member.remove_suffix(1);
      object.push_back({std::string(member), to_value(field)});
    });
    return {std::move(object)};
  }
}

/// Appends JSON: times in RFC 3339, durations in seconds, and U+FFFD for bytes that are not UTF-8.
void append_json(std::string& out, const Value& value, bool indented = false);

}  // namespace lazaret::app
