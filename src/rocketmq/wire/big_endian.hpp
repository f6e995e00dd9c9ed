#pragma once

#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <concepts>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace lazaret::rocketmq {

template <std::integral Number>
void append_big_endian(std::string& bytes, Number number) {
  const auto field = std::bit_cast<std::array<char, sizeof number>>(boost::endian::native_to_big(number));
  bytes.append(field.data(), field.size());
}

/// Takes big-endian fields off the front of some bytes. Past their end it gives zeros, and remembers that.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::size_t count) {
    overrun_ = overrun_ || count > rest_.size();
    if (overrun_) return rest_ = {};
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  template <std::integral Number>
  Number number() {
    Number value = 0;
    if (const auto field = bytes(sizeof value); !field.empty()) std::memcpy(&value, field.data(), field.size());
    return boost::endian::big_to_native(value);
  }

  /// Bytes that follow their count.
  template <std::unsigned_integral Count>
  std::string_view counted() {
    return bytes(number<Count>());
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool overrun() const { return overrun_; }

 private:
  std::string_view rest_;
  bool overrun_ = false;
};

}  // namespace lazaret::rocketmq
