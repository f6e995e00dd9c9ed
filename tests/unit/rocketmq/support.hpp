#pragma once

#include <boost/endian/conversion.hpp>
#include <cstring>
#include <string>

#include "rocketmq/wire/compression.hpp"
#include "rocketmq/wire/payload.hpp"

// What a broker would send, written field by field.

namespace lazaret::rocketmq {

template <class Number>
std::string big(Number number) {
  std::string bytes(sizeof number, '\0');
  number = boost::endian::native_to_big(number);
  std::memcpy(bytes.data(), &number, sizeof number);
  return bytes;
}

template <class Count>
std::string counted(std::string_view bytes) {
  return big(static_cast<Count>(bytes.size())).append(bytes);
}

inline std::string frame_bytes(std::string_view header, std::string_view body = {}, std::uint32_t kind = 0) {
  return counted<std::uint32_t>(
      big(static_cast<std::uint32_t>((kind << 24U) | header.size())).append(header).append(body));
}

inline std::string stored_bytes(const Payload& payload, std::int32_t queue = 0, std::int64_t offset = 0,
                                bool ipv6 = false) {
  const std::string host(ipv6 ? 20 : 8, 'h');
  const std::int64_t time = 1'700'000'000'000;
  const std::string rest =
      big(std::int32_t{-626843481}) + big(body_checksum(payload.body)) + big(queue) + big(payload.user_flag) +
      big(offset) + big(std::int64_t{0}) + big((payload.compressed ? 1U : 0U) | (ipv6 ? 0x30U : 0U)) + big(time) +
      host + big(time + 1) + host + big(std::int32_t{7}) + big(std::int64_t{0}) + counted<std::uint32_t>(payload.body) +
      counted<std::uint8_t>("orders") + counted<std::uint16_t>(payload.properties);
  return big(static_cast<std::uint32_t>(rest.size() + 4)) + rest;
}

}  // namespace lazaret::rocketmq
