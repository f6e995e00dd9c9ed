#include "format/json_fault.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "format/json_spans.hpp"
#include "lazaret/json.hpp"

namespace lazaret::format {
namespace {

namespace ondemand = simdjson::ondemand;

std::string_view syntax_complaint(simdjson::error_code error) {
  switch (error) {
    case simdjson::EMPTY: return "it holds only white space";
    case simdjson::UTF8_ERROR: return "it is not UTF-8";
    case simdjson::UNCLOSED_STRING: return "a string is never closed";
    case simdjson::UNESCAPED_CHARS: return "a string holds a raw control character";
    case simdjson::STRING_ERROR: return "a string has a bad escape";
    case simdjson::NUMBER_ERROR: return "a number is malformed, or too large for a double";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT: return "it is cut off, or text follows its end";
    case simdjson::TRAILING_CONTENT: return "text follows its end";
    case simdjson::SCALAR_DOCUMENT_AS_VALUE: return "it does not start with { or [";
    default: return "unexpected text";
  }
}

/// Reads all of a document on demand. Each function returns whether its part is well formed.
class SyntaxCheck {
 public:
  JsonFault fault;
  std::vector<const char*> overflowing_ends;

  bool check(simdjson::error_code error) {
    if (error == simdjson::SUCCESS) return true;
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    fault = {.type = "json.syntax", .complaint = fmt::format("is not valid JSON: {}", syntax_complaint(error))};
    return false;
  }

  bool check(simdjson::simdjson_result<ondemand::value> value, std::size_t depth) {
    ondemand::json_type type{};
    if (!check(value.type().get(type))) return false;
    switch (type) {
      case ondemand::json_type::object: return within_depth(depth) && check_object(value, depth);
      case ondemand::json_type::array: return within_depth(depth) && check_array(value, depth);
      case ondemand::json_type::string: return check(value.get_string().error());
      case ondemand::json_type::number: return check_number(value.value_unsafe());
      case ondemand::json_type::boolean: return check(value.get_bool().error());
      case ondemand::json_type::null: return check(value.is_null().error());
      default: return check(simdjson::TAPE_ERROR);
    }
  }

 private:
  bool within_depth(std::size_t depth) {
    if (depth <= kMaxJsonDepth) return true;
    fault = {.type = "json.depth", .complaint = fmt::format("is nested deeper than {} levels", kMaxJsonDepth)};
    return false;
  }

  bool check_object(simdjson::simdjson_result<ondemand::value> value, std::size_t depth) {
    for (auto field : value.get_object()) {
      std::string_view key;
      if (!check(field.unescaped_key().get(key))) return false;
      if (!check(field.value(), depth + 1)) return fault.under(key);
    }
    return true;
  }

  bool check_array(simdjson::simdjson_result<ondemand::value> value, std::size_t depth) {
    std::size_t index = 0;
    for (const auto item : value.get_array()) {
      if (!check(item, depth + 1)) return fault.under(std::to_string(index));
      ++index;
    }
    return true;
  }

  bool check_number(ondemand::value value) {
    const std::string_view token = value.raw_json_token();
    std::uint64_t ignored = 0;
    const auto [end, error] = std::from_chars(token.begin(), token.end(), ignored);
    const bool is_integer = token.find_first_of(".eE") == std::string_view::npos;
    if (is_integer && error == std::errc::result_out_of_range) overflowing_ends.push_back(end);
    return check(value.get_double().error());
  }
};

}  // namespace

bool JsonFault::under(std::string_view key) {
  constexpr std::size_t kLongestPointer = 200;
  pointer.insert(0, pointer_step(key.substr(0, kLongestPointer)));
  if (pointer.size() > kLongestPointer) {
    pointer.resize(kLongestPointer);
    while (!simdjson::validate_utf8(pointer)) pointer.pop_back();
    pointer += "...";
  }
  return false;
}

Verdict JsonFault::verdict() const {
  return Verdict({.failure_class = FailureClass::data,
                  .reason = pointer.empty() ? "the value " + complaint : fmt::format("field {} {}", pointer, complaint),
                  .type = std::string(type)});
}

std::expected<std::string, JsonFault> respell_or_explain(std::string_view text) {
  const simdjson::padded_string padded(text);
  ondemand::parser parser;
  ondemand::document document;
  SyntaxCheck syntax;
  if (!syntax.check(parser.iterate(padded).get(document)) || !syntax.check(document.get_value(), 1) ||
      !syntax.check(document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT)) {
    return std::unexpected(std::move(syntax.fault));
  }

  std::string respelled;
  const char* copied = padded.data();
  for (const char* end : syntax.overflowing_ends) respelled.append(std::exchange(copied, end), end).append("e0");
  return respelled.append(copied, padded.data() + padded.size());
}

}  // namespace lazaret::format
