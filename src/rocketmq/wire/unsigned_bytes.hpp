#pragma once

// zlib and OpenSSL take bytes as unsigned.

namespace lazaret::rocketmq {

inline const unsigned char* as_unsigned(const char* bytes) { return reinterpret_cast<const unsigned char*>(bytes); }
inline unsigned char* as_unsigned(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

}  // namespace lazaret::rocketmq
