#include "kafka/properties/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <charconv>
#include <cstdint>
#include <optional>

#include "format/words.hpp"

namespace lazaret::kafka {
namespace {

constexpr std::string_view kPropertyBlanks = " \t\f";

void skip_any(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view take_until(std::string_view& text, std::string_view letters) {
  const auto front = text.substr(0, text.find_first_of(letters));
  text.remove_prefix(front.size());
  return front;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Takes the letter after a backslash.
char take_escaped(std::string_view& text) {
  const char letter = text.front();
  text.remove_prefix(1);
  const auto known = std::string_view("tnrf").find(letter);
  return known == std::string_view::npos ? letter : std::string_view("\t\n\r\f")[known];
}

std::string_view take_natural_line(std::string_view& text) {
  skip_any(text, kPropertyBlanks);
  const auto line = take_until(text, "\r\n");
  take_prefix(text, "\r");
  take_prefix(text, "\n");
  return line;
}

bool continues(std::string_view line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

std::optional<std::string> unescape_property(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    out += take_until(text, "\\");
    std::u16string units;  // A character beyond the first plane is two escapes in a row.
    while (take_prefix(text, "\\u")) {
      std::uint16_t unit = 0;
      if (text.size() < 4 || std::from_chars(text.begin(), text.begin() + 4, unit, 16).ptr != text.begin() + 4)
        return {};
      units += static_cast<char16_t>(unit);
      text.remove_prefix(4);
    }
    out += boost::nowide::utf::convert_string<char>(units);
    if (take_prefix(text, "\\") && !text.empty()) out += take_escaped(text);
  }
  return out;
}

void skip_jaas_blanks(std::string_view& text) {
  for (skip_any(text, " \t\r\n");; skip_any(text, " \t\r\n")) {
    if (take_prefix(text, "//")) {
      take_until(text, "\r\n");
    } else if (take_prefix(text, "/*") && text.contains("*/")) {
      text.remove_prefix(text.find("*/") + 2);
    } else {
      return;
    }
  }
}

/// A bare word or a quoted string.
std::optional<std::string> take_jaas_word(std::string_view& text) {
  skip_jaas_blanks(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    const auto word = take_until(text, " \t\r\n=;\"'");
    return word.empty() ? std::nullopt : std::optional<std::string>(word);
  }
  const std::string quote(1, text.front());
  text.remove_prefix(1);
  std::string word;
  while (!text.empty()) {
    word += take_until(text, quote + '\\');
    if (take_prefix(text, quote)) return word;
    if (take_prefix(text, "\\") && !text.empty()) word += take_escaped(text);
  }
  return std::nullopt;
}

bool take_jaas_mark(std::string_view& text, std::string_view mark) {
  skip_jaas_blanks(text);
  return take_prefix(text, mark);
}

}  // namespace

Result<std::vector<PropertyLine>> parse_property_lines(std::string_view text, Backslash backslash) {
  take_prefix(text, "\xef\xbb\xbf");
  std::vector<PropertyLine> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t first = number;
    std::string joined(take_natural_line(text));
    if (joined.empty() || joined.starts_with('#') || joined.starts_with('!')) continue;
    for (bool more = backslash == Backslash::escapes && continues(joined); more; ++number) {
      const auto next = take_natural_line(text);
      joined.pop_back();
      joined += next;
      more = continues(next);
    }
    std::string_view rest = joined;
    const auto name = take_until(rest, "=: \t\f");
    skip_any(rest, kPropertyBlanks);
    if (!take_prefix(rest, "=")) take_prefix(rest, ":");
    const auto value = backslash == Backslash::escapes ? unescape_property(rest) : std::string(rest);
    if (!value) return fail(fmt::format("{}: \\u needs four hex digits; a backslash is written \\\\", first));
    lines.push_back({.name = std::string(name), .value = std::string(format::trim(*value)), .number = first});
  }
  return lines;
}

Result<LoginModule> parse_jaas(std::string_view text) {
  const auto name = take_jaas_word(text);
  const auto flag = format::lower(take_jaas_word(text).value_or(""));
  if (!name || (flag != "required" && flag != "requisite" && flag != "sufficient" && flag != "optional")) {
    return fail("it must begin with a login module's class and the word `required`");
  }
  LoginModule login{.name = *name, .options = {}};
  while (!take_jaas_mark(text, ";")) {
    if (text.empty()) return fail("it must end with a semicolon; a line that goes on must end with a backslash");
    const auto key = take_jaas_word(text);
    const auto value = take_jaas_mark(text, "=") ? take_jaas_word(text) : std::nullopt;
    if (!key || !value) return fail(fmt::format("option {} is not name=\"value\"", login.options.size() + 1));
    login.options[*key] = *value;
  }
  skip_jaas_blanks(text);
  if (!text.empty()) return fail("it must hold one login module, and nothing after the semicolon");
  return login;
}

}  // namespace lazaret::kafka
