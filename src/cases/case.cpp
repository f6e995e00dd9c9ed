#include "cases/case.hpp"

#include <utility>

#include "format/fields.hpp"

namespace lazaret::cases {
namespace {

constexpr auto kOutcomeNames =
    std::to_array<std::string_view>({"pending", "sending", "sent", "handled", "failed", "skipped"});

/// Takes `<mark><size>:<bytes>` off the front.
Blob take_sized(std::string_view& packed, char mark) {
  const auto colon = packed.find(':');
  if (!packed.starts_with(mark) || colon == std::string_view::npos) return std::nullopt;
  const auto bytes =
      packed.substr(colon + 1, format::number_from<std::size_t>(packed.substr(1, colon - 1)).value_or(0));
  packed.remove_prefix(colon + 1 + bytes.size());
  return std::string(bytes);
}

}  // namespace

std::string_view name(State state) { return kStateNames.at(std::to_underlying(state)); }
std::string_view name(Outcome outcome) { return kOutcomeNames.at(std::to_underlying(outcome)); }
bool parse_name(std::string_view text, State& state) { return parse_among(kStateNames, text, state); }
bool parse_name(std::string_view text, Outcome& outcome) { return parse_among(kOutcomeNames, text, outcome); }

Message FullCase::message() const {
  return {.key = head.record_key, .value = value(), .headers = unpack_headers(body.headers)};
}

std::string pack_headers(const std::vector<Header>& headers) {
  std::string packed;
  const auto append = [&](char mark, const std::string& bytes) {
    packed.append(1, mark).append(std::to_string(bytes.size())).append(":").append(bytes);
  };
  for (const Header& header : headers) {
    append('h', header.name);
    if (header.value) {
      append('=', *header.value);
    } else {
      packed += ';';
    }
  }
  return packed;
}

std::vector<Header> unpack_headers(const Blob& blob) {
  std::string_view packed = Bytes(blob).value_or("");
  std::vector<Header> headers;
  while (auto header_name = take_sized(packed, 'h')) {
    headers.push_back({.name = *std::move(header_name), .value = take_sized(packed, '=')});
    if (packed.starts_with(';')) packed.remove_prefix(1);
  }
  return headers;
}

std::int64_t key_hash(Bytes key) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : key.value_or("")) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return static_cast<std::int64_t>(hash);
}

}  // namespace lazaret::cases
