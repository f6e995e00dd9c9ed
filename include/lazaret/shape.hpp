#pragma once

#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// A description of a user's type that a decoder can fill without being a template, so that no parser is compiled into
// the user's code. Nothing here is for users.

namespace lazaret::detail {

struct Shape {
  enum class Kind : std::uint8_t { boolean, integer, real, string, optional, sequence, map, structure };

  /// A function and not a pointer, so that a type may contain itself.
  using Lazy = const Shape& (*)();

  struct Field {
    std::string name;
    std::ptrdiff_t offset;
    Lazy shape;
  };

  static constexpr std::size_t kMaxFields = 256;

  Kind kind = Kind::boolean;

  // Numbers.
  std::size_t bytes = 0;
  std::int64_t min = 0;
  std::uint64_t max = 0;

  // Optionals, sequences and maps.
  Lazy item = nullptr;
  void* (*at)(void* self, std::size_t index) = nullptr;         ///< Reuses the item, or adds it at the end.
  void* (*insert)(void* self, std::string_view key) = nullptr;  ///< Null if the key is taken.
  void (*truncate)(void* self, std::size_t size) = nullptr;     ///< A map can only be cut to nothing.

  std::vector<Field> fields{};
};

template <class T>
const Shape& shape_of();

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
concept Sequence = requires(T items) {
  items.resize(0);
  { items.emplace_back() } -> std::same_as<typename T::value_type&>;
  items[0];
};

template <class T>
concept StringMap = std::same_as<typename T::key_type, std::string> && requires(T map) { map.try_emplace(""); };

template <Optional T>
Shape describe_container() {
  return {.kind = Shape::Kind::optional,
          .item = shape_of<typename T::value_type>,
          .at = [](void* self, std::size_t /*index*/) -> void* {
            auto& optional = *static_cast<T*>(self);
            return std::addressof(optional ? *optional : optional.emplace());
          },
          .truncate = [](void* self, std::size_t /*size*/) { static_cast<T*>(self)->reset(); }};
}

template <Sequence T>
Shape describe_container() {
  return {.kind = Shape::Kind::sequence,
          .item = shape_of<typename T::value_type>,
          .at = [](void* self, std::size_t index) -> void* {
            auto& items = *static_cast<T*>(self);
            return std::addressof(index < items.size() ? items[index] : items.emplace_back());
          },
          .truncate = [](void* self, std::size_t size) { static_cast<T*>(self)->resize(size); }};
}

template <StringMap T>
Shape describe_container() {
  return {.kind = Shape::Kind::map,
          .item = shape_of<typename T::mapped_type>,
          .insert = [](void* self, std::string_view key) -> void* {
            const auto [entry, is_new] = static_cast<T*>(self)->try_emplace(std::string(key));
            return is_new ? std::addressof(entry->second) : nullptr;
          },
          .truncate = [](void* self, std::size_t /*size*/) { static_cast<T*>(self)->clear(); }};
}

template <class T, class Member>
Shape::Field describe_field(const T& sample, const Member& member, std::string_view name) {
  const auto address = [](const void* object) { return static_cast<const std::byte*>(object); };
  Shape::Field field{.name = std::string(name),
                     .offset = address(std::addressof(member)) - address(std::addressof(sample)),
                     .shape = shape_of<Member>};
  if constexpr (requires { T::json_name(name); }) {
    field.name = T::json_name(name);
  } else if constexpr (requires { json_name(std::type_identity<T>{}, name); }) {
    field.name = json_name(std::type_identity<T>{}, name);
  }
  return field;
}

template <class T, std::size_t... Index>
Shape describe_structure(std::index_sequence<Index...> /*indices*/) {
  static_assert(sizeof...(Index) <= Shape::kMaxFields);
  [[maybe_unused]] T sample{};
  static_assert((!std::is_const_v<boost::pfr::tuple_element_t<Index, T>> && ...), "a const member cannot be decoded");
  return {.kind = Shape::Kind::structure,
          .fields = {describe_field(sample, boost::pfr::get<Index>(sample), boost::pfr::get_name<Index, T>())...}};
}

template <class T>
Shape describe() {
  if constexpr (std::same_as<T, bool>) {
    return {.kind = Shape::Kind::boolean};
  } else if constexpr (std::integral<T> && sizeof(T) <= sizeof(std::int64_t)) {
    return {.kind = Shape::Kind::integer,
            .bytes = sizeof(T),
            .min = std::numeric_limits<T>::min(),
            .max = std::numeric_limits<T>::max()};
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return {.kind = Shape::Kind::real, .bytes = sizeof(T)};
  } else if constexpr (std::same_as<T, std::string>) {
    return {.kind = Shape::Kind::string};
  } else if constexpr (Optional<T> || Sequence<T> || StringMap<T>) {
    return describe_container<T>();
  } else {
    static_assert(std::is_class_v<T> && std::is_aggregate_v<T>,
                  "JSON decodes into bool, integers, float, double, std::string, std::optional, std::vector (for bool, "
                  "std::deque), maps with std::string keys, and plain structs of these");
    return describe_structure<T>(std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
  }
}

template <class T>
const Shape& shape_of() {
  static const Shape shape = describe<T>();
  return shape;
}

}  // namespace lazaret::detail
