#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "lazaret/error.hpp"

namespace lazaret::rocketmq {

/// Sixteen times what a Java producer sends by default.
inline constexpr std::size_t kLargestBody = std::size_t{64} << 20U;

/// The bit of a message's system flags. Alone, it means zlib.
inline constexpr std::uint32_t kCompressedFlag = 1;

/// Unpacks zlib, gzip, an LZ4 frame or zstd. It goes by the first bytes, because the proxy stores gzip under zlib's
/// flag.
[[nodiscard]] Result<std::string> decompress(std::string_view packed, std::size_t limit = kLargestBody);

/// With zlib, which every client reads.
[[nodiscard]] std::string compress(std::string_view plain);

/// As a stored message carries it.
[[nodiscard]] std::uint32_t body_checksum(std::string_view body);

}  // namespace lazaret::rocketmq
