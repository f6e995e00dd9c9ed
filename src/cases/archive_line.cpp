#include "cases/archive_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "format/base64.hpp"
#include "format/bytes.hpp"
#include "format/json_spans.hpp"

namespace lazaret::cases {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kArchiveVersion = 2;

/// What version 2 added. A case that has neither is written as version 1, which older builds read.
bool is_newer(std::string_view column) { return column == "origin_message_id" || column == "origin_queue"; }

/// Columns that mean nothing outside their store, or that follow from others.
bool is_local(std::string_view column) {
  constexpr auto kLocal =
      std::to_array<std::string_view>({"seq", "case_seq", "source", "key_hash", "business_hash", "owner", "topic_id"});
  return std::ranges::contains(kLocal, column);
}

Json bytes_to_json(const Blob& bytes) {
  if (!bytes) return nullptr;
  if (format::is_text(*bytes)) return *bytes;
  return {{"base64", format::to_base64(*bytes)}};
}

/// Throws, as the library's own accessors do.
Blob bytes_from_json(const Json& json) {
  if (json.is_null()) return std::nullopt;
  if (json.is_string()) return json.get<std::string>();
  auto bytes = format::from_base64(json.at("base64").get_ref<const std::string&>());
  if (!bytes) throw std::invalid_argument("its base64 is damaged");
  return bytes;
}

template <class Row>
Json row_to_json(const Row& row) {
  Json json = Json::object();
  boost::pfr::for_each_field_with_name(row, [&]<class Member>(std::string_view column, const Member& member) {
    if (is_local(column)) return;
    if constexpr (std::is_enum_v<Member>) {
      json[column] = name(member);
    } else if constexpr (std::same_as<Member, Time>) {
      json[column] = format::epoch_ms(member);
    } else if constexpr (std::same_as<Member, Blob>) {
      json[column] = bytes_to_json(member);
    } else if constexpr (std::same_as<Member, std::string>) {
      if (!member.empty() || !is_newer(column)) json[column] = member;
    } else {
      json[column] = member;
    }
  });
  return json;
}

template <class Member>
void read_member(const Json& value, Member& member) {
  if constexpr (std::is_enum_v<Member>) {
    if (!parse_name(value.get<std::string>(), member)) throw std::invalid_argument("it has an unknown value");
  } else if constexpr (std::same_as<Member, Blob>) {
    member = bytes_from_json(value);
  } else if constexpr (std::same_as<Member, std::string>) {
    member = value.get<std::string>();
    format::make_text(member);
  } else if (!value.is_number_integer()) {
    throw std::invalid_argument("it must be a whole number");
  } else if constexpr (std::same_as<Member, Time>) {
    member = format::from_epoch_ms(value.get<std::int64_t>());
  } else {
    member = value.get<Member>();
  }
}

template <class Row>
Row row_from_json(const Json& json) {
  Row row;
  boost::pfr::for_each_field_with_name(row, [&](std::string_view column, auto& member) {
    if (is_local(column) || (std::same_as<Row, Source> && column == "id")) return;
    if (is_newer(column) && !json.contains(column)) return;
    try {
      read_member(json.at(column), member);
    } catch (const std::exception& error) {
      throw std::invalid_argument(fmt::format("field {}: {}", column, error.what()));
    }
  });
  return row;
}

template <class Row>
Json rows_to_json(const std::vector<Row>& rows) {
  Json json = Json::array();
  for (const Row& row : rows) json.push_back(row_to_json(row));
  return json;
}

template <class Row>
std::vector<Row> rows_from_json(const Json& json) {
  std::vector<Row> rows;
  for (const Json& row : json) rows.push_back(row_from_json<Row>(row));
  return rows;
}

Dossier dossier_from_json(const Json& json) {
  std::vector<Header> headers;
  for (const Json& pair : json.at("headers")) {
    headers.push_back({.name = bytes_from_json(pair.at(0)).value_or(""), .value = bytes_from_json(pair.at(1))});
  }
  Dossier dossier{.item = {.head = row_from_json<Case>(json),
                           .body = {.value = bytes_from_json(json.at("value")), .headers = pack_headers(headers)}},
                  .source = row_from_json<Source>(json.at("from")),
                  .revisions = rows_from_json<Revision>(json.at("revisions")),
                  .deliveries = rows_from_json<Delivery>(json.at("deliveries")),
                  .audit = rows_from_json<AuditEntry>(json.at("audit"))};
  read_member(json.at("stack"), dossier.item.body.stack);
  Case& head = dossier.item.head;
  head.key_hash = key_hash(head.record_key);
  head.business_hash = key_hash(head.business_key);
  return dossier;
}

}  // namespace

std::string to_archive_line(const Dossier& dossier) {
  const Case& head = dossier.item.head;
  Json json{{"lazaret_export", head.origin_message_id.empty() && head.origin_queue.empty() ? 1 : kArchiveVersion}};
  json.update(row_to_json(head));
  json["value"] = bytes_to_json(dossier.item.body.value);
  json["headers"] = Json::array();
  for (const Header& header : unpack_headers(dossier.item.body.headers)) {
    json["headers"].push_back(Json::array({bytes_to_json(header.name), bytes_to_json(header.value)}));
  }
  json["stack"] = dossier.item.body.stack;
  json["from"] = row_to_json(dossier.source);
  json["from"].erase("id");
  json["revisions"] = rows_to_json(dossier.revisions);
  json["deliveries"] = rows_to_json(dossier.deliveries);
  json["audit"] = rows_to_json(dossier.audit);
  // ASCII only, so that an export that is printed cannot steer a terminal.
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Result<Dossier> from_archive_line(std::string_view line) {
  // This check also bounds the nesting.
  if (!format::check_json(line))
    return fail("it is not one whole JSON value; the file may be cut short, or not an export");
  try {
    const Json json = Json::parse(line);
    if (!json.contains("lazaret_export")) return fail("`lazaret export` did not write it");
    if (json["lazaret_export"] != 1 && json["lazaret_export"] != kArchiveVersion) {
      return fail(fmt::format("it has version {}, and this build reads up to version {}; upgrade Lazaret",
                              json["lazaret_export"].dump(), kArchiveVersion));
    }
    Dossier dossier = dossier_from_json(json);
    const Case& head = dossier.item.head;
    constexpr std::size_t kIdLength = 16;
    if (head.id.size() != kIdLength || head.state == State::purged)
      return fail("its id or its state is not that of an exported case");
    for (std::int64_t number = 0; const Revision& revision : dossier.revisions) {
      if (revision.revision != ++number) return fail("its revisions are not numbered from 1");
    }
    if (head.revision != std::ssize(dossier.revisions)) return fail("a revision is missing");
    return dossier;
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace lazaret::cases
