#include "format/fingerprint.hpp"

#include <algorithm>
#include <array>

#include "format/words.hpp"

namespace lazaret::format {
namespace {

constexpr std::size_t kLongestPattern = 300;

bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii_alnum(char c) { return is_ascii_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// The length of the word that the text begins with. Punctuation inside it belongs to it, as in a date or an address.
std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_ascii_alnum(text[i])) {
      length = i + 1;
    } else if (!std::string_view("-_.:@+").contains(text[i]) || (i == 0 && text[i] != '-')) {
      break;
    }
  }
  return length;
}

/// The length of the quotation that the text begins with, or 0.
std::size_t quotation_length(std::string_view text) {
  if (text.front() != '"' && text.front() != '\'') return 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text.front()) return i + 1;
    if (text[i] == '\\') ++i;
  }
  return 0;
}

bool introduces_a_name(std::string_view before) {
  constexpr auto kIntroductions =
      std::to_array<std::string_view>({"[", "field ", "Field ", "property ", "column ", "table ", "relation ",
                                       "constraint ", "header ", "invoke ", "because "});
  return std::ranges::any_of(kIntroductions, [&](std::string_view word) { return before.ends_with(word); });
}

}  // namespace

std::string reason_pattern(std::string_view reason) {
  reason = trim(reason);
  reason = trim(reason.substr(0, reason.find('\n')));
  std::string pattern;
  const auto inside_character = [&] { return (static_cast<unsigned char>(reason.front()) & 0xC0U) == 0x80U; };
  while (!reason.empty() && (pattern.size() < kLongestPattern || inside_character())) {
    std::size_t length = pattern.empty() || !is_ascii_alnum(pattern.back()) ? quotation_length(reason) : 0;
    if (length > 0 && introduces_a_name(pattern)) {
      pattern += reason.substr(0, length);
    } else if (length > 0) {
      pattern += {reason.front(), '*', reason.front()};
    } else if (const auto word = reason.substr(0, word_length(reason)); !word.empty()) {
      pattern += word.contains('@') || std::ranges::any_of(word, is_ascii_digit) ? "#" : word;
      length = word.size();
    } else {
      pattern += reason.front();
      length = 1;
    }
    reason.remove_prefix(length);
  }
  return pattern;
}

}  // namespace lazaret::format
