#include "handlers/delivery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "format/case_id.hpp"
#include "format/fields.hpp"

namespace lazaret::handlers {
namespace {

bool is_case_id(std::string_view text) {
  return !text.empty() && text.size() <= 64 &&
         std::ranges::all_of(text, [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

}  // namespace

std::string idempotency_key(std::string_view group, const Record& record, std::span<const Header> headers) {
  const auto redriven = format::last_header(headers, format::kCaseHeader).value_or("");
  // Frameworks copy a record's headers to the records that it causes, and those are not repeats of each other.
  if (is_case_id(redriven) &&
      format::last_header(headers, format::kCaseTopicHeader).value_or(record.topic) == record.topic) {
    const auto revision =
        format::number_from<unsigned>(format::last_header(headers, format::kRevisionHeader).value_or(""));
    return revision > 0U ? fmt::format("{}-r{}", redriven, *revision) : std::string(redriven);
  }
  return format::case_id(group, {.topic = std::string(record.topic),
                                 .partition = record.partition,
                                 .offset = record.offset,
                                 .timestamp = record.timestamp(),
                                 .message_id = record.id()});
}

void append_percent_encoded(std::string& out, std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  const auto special = [](unsigned char byte) {
    return byte <= ' ' || byte > '~' || byte == '"' || byte == '%' || byte == '\\';
  };
  for (auto next = std::ranges::find_if(bytes, special); next != bytes.end();
       next = std::ranges::find_if(bytes, special)) {
    const auto byte = static_cast<unsigned char>(*next);
    out.append(bytes.begin(), next).append({'%', kHex[byte >> 4U], kHex[byte & 0xfU]});
    bytes = {next + 1, bytes.end()};
  }
  out += bytes;
}

}  // namespace lazaret::handlers
