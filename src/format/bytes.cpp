#include "format/bytes.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>

namespace lazaret::format {

std::optional<std::int64_t> big_endian(std::string_view bytes) {
  if (bytes.empty() || bytes.size() > sizeof(std::int64_t)) return std::nullopt;
  std::uint64_t bits = static_cast<signed char>(bytes.front()) < 0 ? ~std::uint64_t{0} : 0;
  for (const char byte : bytes) bits = (bits << 8U) | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(bits);
}

bool is_text(std::string_view bytes) { return !bytes.contains('\0') && simdjson::validate_utf8(bytes); }

void make_text(std::string& bytes) {
  if (is_text(bytes)) return;
  std::string text;
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto first = static_cast<unsigned char>(rest.front());
    const auto character = rest.substr(0, std::max(1, std::countl_one(first)));
    const bool good = is_text(character);
    text += good ? std::string(character) : fmt::format("\\x{:02x}", first);
    rest.remove_prefix(good ? character.size() : 1);
  }
  bytes = std::move(text);
}

std::string hex_dump(std::string_view bytes) {
  constexpr std::size_t kBytesPerLine = 16;
  std::string dump;
  for (std::size_t at = 0; at < bytes.size(); at += kBytesPerLine) {
    std::string hex;
    std::string letters;
    for (const char byte : bytes.substr(at, kBytesPerLine)) {
      hex += fmt::format("{:02x} ", static_cast<unsigned char>(byte));
      letters += byte >= ' ' && byte <= '~' ? byte : '.';
    }
    dump += fmt::format("{:08x}  {:48} |{}|\n", at, hex, letters);
  }
  return dump;
}

}  // namespace lazaret::format
