#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/words.hpp"
#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

namespace lazaret::rocketmq {

/// A message as a broker hands it out. It borrows from the reply.
struct Stored {
  std::int32_t queue = 0;
  std::int32_t user_flag = 0;
  std::int64_t offset = 0;
  std::uint32_t checksum = 0;
  std::uint32_t redeliveries = 0;
  bool compressed = false;
  Time born{};
  Time stored_at{};
  std::string_view body{};
  std::string_view topic{};
  std::string_view properties{};

  [[nodiscard]] Bytes property(std::string_view name) const;

  /// The same in every copy that the broker makes of it. A producer may reuse its own id, so that is not enough.
  [[nodiscard]] std::string id() const;

  /// Fails if the body does not match its checksum.
  [[nodiscard]] Result<> verify() const;
};

/// The messages in the body of a reply.
[[nodiscard]] Result<std::vector<Stored>> read_stored(std::string_view body);

inline constexpr char kNameEnd = '\x01';
inline constexpr char kValueEnd = '\x02';

/// Calls `each(name, value)` for every property.
template <class Each>
void for_each_property(std::string_view properties, const Each& each) {
  while (!properties.empty()) {
    const auto item = format::take_until(properties, kValueEnd);
    if (const auto end = item.find(kNameEnd); end != std::string_view::npos)
      each(item.substr(0, end), item.substr(end + 1));
  }
}

}  // namespace lazaret::rocketmq
