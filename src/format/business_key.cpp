#include "format/business_key.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/try.hpp"
#include "format/fields.hpp"
#include "format/json_spans.hpp"

namespace lazaret::format {

Result<BusinessKey> BusinessKey::parse(std::string_view rule) {
  constexpr std::string_view kHeaderRule = "header:";
  BusinessKey key;
  if (rule.empty() || rule == "key") return key;
  if (rule.starts_with(kHeaderRule) && rule != kHeaderRule) {
    key.header_ = rule.substr(kHeaderRule.size());
    return key;
  }
  if (!rule.starts_with('/')) {
    return fail(fmt::format("the business key {} must be `key`, `header:NAME` or JSON pointers such as /loanId", rule),
                Error::Kind::usage);
  }
  while (!rule.empty()) {
    const std::size_t end = std::min(rule.find(','), rule.size());
    LAZARET_ASSIGN(key.pointers_.emplace_back(), parse_pointer(rule.substr(0, end)));
    rule.remove_prefix(std::min(rule.find_first_not_of(", ", end), rule.size()));
  }
  return key;
}

std::optional<std::string> BusinessKey::of(const Message& message) const {
  if (header_.empty()) return of_content(message.key, message.value);
  return std::optional<std::string>(last_header(message.headers, header_));
}

std::optional<std::string> BusinessKey::of(const Record& record) const {
  return header_.empty() ? of_content(record.key, record.value) : record.header(header_);
}

std::optional<std::string> BusinessKey::of_content(Bytes key, Bytes value) const {
  if (pointers_.empty()) return std::optional<std::string>(key);
  std::string joined;
  for (const auto& pointer : pointers_) {
    const auto part = json_find(value.value_or(""), pointer);
    if (!part || *part == "null") return std::nullopt;
    if (pointers_.size() == 1) return json_plain(*part);
    for (const char c : json_plain(*part)) {
      if (c == ':' || c == '\\') joined += '\\';
      joined += c;
    }
    joined += ':';
  }
  joined.pop_back();
  return joined;
}

}  // namespace lazaret::format
