#include "app/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <iterator>

namespace lazaret::app {
namespace {

struct Character {
  std::string_view bytes;
  std::int32_t code = -1;  ///< Negative for a byte that is not UTF-8.

  /// Controls, line separators, and the marks that reorder the text around them.
  [[nodiscard]] bool steers() const {
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e || code == 0x200f ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  }

  [[nodiscard]] std::size_t columns() const { return code < 0x80 ? 1 : utf8proc_charwidth(code); }

  [[nodiscard]] std::string_view short_escape() const {
    switch (code) {
      case '\n': return "\\n";
      case '\r': return "\\r";
      case '\t': return "\\t";
      default: return {};
    }
  }
};

Character take_character(std::string_view& text) {
  std::int32_t code = static_cast<unsigned char>(text.front());
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  const auto length = code < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &code);
  const Character character{.bytes = text.substr(0, length > 0 ? length : 1), .code = length > 0 ? code : -1};
  text.remove_prefix(character.bytes.size());
  return character;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto character = take_character(text);
    if (!character.steers()) {
      out += character.bytes;
    } else if (const auto escape = character.short_escape(); !escape.empty()) {
      out += escape;
    } else if (character.bytes.size() == 1) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes.front()));
    } else {
      out += fmt::format("\\u{:04x}", character.code);
    }
  }
  return out;
}

std::size_t width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += take_character(text).columns();
  return columns;
}

std::string clip(std::string_view text, std::size_t columns) {
  if (text.size() <= columns || width(text) <= columns) return std::string(text);
  std::string out;
  for (std::size_t used = 0;;) {
    const auto character = take_character(text);
    used += character.columns();
    if (used >= columns) return out + "…";
    out += character.bytes;
  }
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const auto character = take_character(text);
    if (!character.steers()) {
      if (character.code == '"' || character.code == '\\') out += '\\';
      out += character.bytes;
    } else if (const auto escape = character.short_escape(); !escape.empty()) {
      out += escape;
    } else {
      out += fmt::format("\\u{:04x}", character.code < 0 ? 0xfffd : character.code);
    }
  }
  out += '"';
}

std::string shell_word(std::string_view word) {
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || std::string_view("-_./:=,@%+").contains(letter);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  return quoted + "'";
}

std::string redact_url(std::string_view url) {
  const auto scheme = url.find("://");
  if (scheme == std::string_view::npos) return std::string(url);
  std::string shown(url);
  // The last @, because a password that was not percent-encoded may hold any character.
  const auto at = shown.rfind('@');
  if (const auto colon = shown.find(':', scheme + 3); at != std::string::npos && colon < at) {
    shown.replace(colon + 1, at - colon - 1, kRedacted);
  }
  if (const auto query = shown.find('?'); query != std::string::npos) shown.replace(query + 1, shown.size(), kRedacted);
  return shown;
}

}  // namespace lazaret::app
