// The bytes of records.

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "app/case_views.hpp"
#include "cases/archive.hpp"
#include "format/base64.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {

struct PayloadView {
  struct Header {
    std::string name;
    cases::Blob value;
    cases::Blob value_base64;
  };
  struct Value {
    std::string form;
    std::size_t size = 0;
    std::string shown;
    cases::Blob base64;
  };

  std::int64_t revision = 0;
  cases::Blob key;
  cases::Blob key_base64;
  std::vector<Header> headers{};
  std::string stack;
  Value value;
  std::string command;
};

namespace {

/// The case as it was at the revision that is asked for.
Result<cases::Dossier> dossier_at_revision(Call& call) {
  LAZARET_ASSIGN(auto dossier, cases::find_case(*call.desk, call.id));
  cases::Case& head = dossier.item.head;
  if (head.state == cases::State::purged)
    return fail(fmt::format("case {} is purged, so its bytes are gone", head.id), Error::Kind::not_found);
  const auto revision = call.settings().integer("revision").value_or(head.revision);
  const auto found = std::ranges::find(dossier.revisions, revision, &cases::Revision::revision);
  if (revision > 0 && found == dossier.revisions.end())
    return fail(fmt::format("case {} has revisions 0 to {}", head.id, head.revision), Error::Kind::not_found);
  if (revision > 0) dossier.item.latest = *found;
  if (revision == 0 && head.revision > 0) call.words.emplace_back("--original");
  head.revision = revision;
  return dossier;
}

Result<> need_no_mask(Call& call) {
  if (!call.settings().has("mask") || call.settings().has("unmask")) return {};
  return call.refuse(Code::forbidden,
                     "exact bytes would show the fields that this server masks; an admin can give unmask");
}

Result<Reply> get_payload(Call& call) {
  LAZARET_ASSIGN(auto display, app::display_of(call.settings()));
  LAZARET_ASSIGN(const auto dossier, dossier_at_revision(call));
  const cases::FullCase& item = dossier.item;
  auto shown = app::show_case(dossier, display);
  // A case is often just what a decoder refuses.
  if (!shown) shown = app::show_case(dossier, {.mask = display.mask});
  LAZARET_TRY(shown);
  const auto& [row, detail] = *shown;
  const auto exact = [](const cases::Blob& bytes, bool hidden) {
    return hidden ? std::nullopt : bytes.transform(format::to_base64);
  };
  const bool masked = display.mask.has_fields();
  PayloadView view{.revision = item.head.revision,
                   .key = row.key,
                   .key_base64 = exact(item.head.record_key, masked),
                   .stack = detail.stack,
                   .value = {.form = detail.value_form,
                             .size = Bytes(item.value()).value_or("").size(),
                             .shown = detail.value.value_or(""),
                             .base64 = exact(item.value(), masked)},
                   .command = call.command()};
  const auto headers = cases::unpack_headers(item.body.headers);
  for (const auto& [raw, spelled] : std::views::zip(headers, detail.headers))
    view.headers.push_back({.name = spelled.name,
                            .value = spelled.value,
                            .value_base64 = exact(raw.value, display.mask.hides_header(raw.name))});
  return app::to_value(view);
}

http::Response download(std::string type, std::string_view file) {
  return {.content_type = std::move(type),
          .headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}\"", file)}}};
}

Result<Reply> get_value(Call& call) {
  LAZARET_TRY(need_no_mask(call));
  LAZARET_ASSIGN(const auto dossier, dossier_at_revision(call));
  if (!dossier.item.value())
    return fail(fmt::format("the value of case {} is null", dossier.item.head.id), Error::Kind::not_found);
  auto response = download("application/octet-stream", dossier.item.head.id + ".bin");
  response.body = *dossier.item.value();
  return response;
}

Result<Reply> export_cases(Call& call) {
  const bool csv = call.settings().has("csv");
  if (!csv) LAZARET_TRY(need_no_mask(call));
  LAZARET_ASSIGN(auto filter, app::filter_of(call.settings()));
  LAZARET_ASSIGN(auto display, app::display_of(call.settings()));
  // Once the stream has begun, an error can only cut it short.
  LAZARET_ASSIGN(const auto selection, cases::select_cases(*call.desk, filter));
  LAZARET_ASSIGN(const auto count, cases::count_cases(*call.desk, selection));
  LAZARET_TRY(cases::record_intent(*call.desk, csv ? "export-csv" : "export", count, describe(filter)));
  app::hand_over(*call.desk, call.post().context);  // It outlives the call.
  auto response =
      csv ? download("text/csv; charset=utf-8", "cases.csv") : download("application/x-ndjson", "cases.jsonl");
  response.stream = [csv, desk = call.desk, filter = std::move(filter),
                     display = std::move(display)](const auto& send) {
    constexpr std::size_t kChunk = 256 << 10;
    std::string held;
    const app::WriteText write = [&](std::string_view text) -> Result<> {
      if (held.append(text).size() < kChunk || send(std::exchange(held, {}))) return {};
      return fail("its client has gone");
    };
    const auto written =
        csv ? app::export_csv(*desk, filter, display, write) : cases::export_cases(*desk, filter, write);
    if (!written) desk->log(LogLevel::warning, "an export was cut short: " + written.error().message);
    return written && send(held);
  };
  return response;
}

}  // namespace

std::vector<Route> payload_routes() {
  return {{"GET", "/cases/{id}/payload", Role::operator_, get_payload, "show {id} --raw", "unmask +revision"},
          {"GET", "/cases/{id}/value", Role::operator_, get_value, "show {id} --raw", "unmask +revision"},
          {"GET", "/export", Role::operator_, export_cases, "export", "FILTER csv unmask"}};
}

}  // namespace lazaret::api
