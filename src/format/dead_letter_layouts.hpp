#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lazaret::format {

/// Which copy of a repeated header to trust.
enum class Copy : std::uint8_t { first, last };

/// Where one writer puts things. Each is a list of header names, separated by spaces: the first that is there counts.
struct Layout {
  std::string_view format;
  std::string_view topic;  ///< The layout is recognised by this one, or by `offset`.
  std::string_view partition;
  std::string_view offset;
  std::string_view timestamp{};
  std::string_view message_id{};
  std::string_view group{};
  std::string_view group_prefix{};
  std::string_view type{};
  std::string_view reason{};
  std::string_view stack{};
  std::string_view attempts{};
  std::string_view failed_at{};
  std::string_view decoder{};
  std::string_view key{};        ///< Where the record's own key was replaced.
  std::string_view bookkeeping;  ///< Names to remove. One that ends in `*` is a prefix.
  bool binary = false;           ///< Whether numbers are big-endian, not decimal.
  bool counts_next_attempt = false;
  Copy origin_copy = Copy::first;
  Copy error_copy = Copy::last;
};

/// In the order in which they are tried.
[[nodiscard]] std::span<const Layout> layouts();

}  // namespace lazaret::format
