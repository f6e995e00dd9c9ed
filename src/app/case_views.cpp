#include "app/case_views.hpp"

#include <algorithm>

#include "format/bytes.hpp"

namespace lazaret::app {
namespace {

template <class T>
std::optional<T> unless(T value, const T& unknown) {
  return value == unknown ? std::nullopt : std::optional(std::move(value));
}

/// Bytes that are not text are spelled out, since JSON would make them all one character.
std::optional<std::string> spelled(cases::Blob bytes) {
  if (bytes) format::make_text(*bytes);
  return bytes;
}

CaseRow to_case_row(cases::Case head, const std::string& from) {
  return {.id = std::move(head.id),
          .state = head.state,
          .topic = unless(std::move(head.origin_topic), {}),
          .partition = unless<std::int64_t>(head.origin_partition, -1),
          .offset = unless<std::int64_t>(head.origin_offset, -1),
          .group = unless(std::move(head.consumer_group), {}),
          .key = spelled(std::move(head.record_key)),
          .business_key = spelled(std::move(head.business_key)),
          .cause = std::move(head.cause),
          .class_ = std::move(head.error_class),
          .type = std::move(head.error_type),
          .reason = std::move(head.reason),
          .attempts = head.attempts,
          .first_failure = head.first_failure,
          .last_failure = head.last_failure,
          .timestamp = unless(head.origin_time, {}),
          .producer = std::move(head.producer),
          .version = std::move(head.version),
          .decoder = std::move(head.decoder),
          .why = std::move(head.why),
          .operator_ = std::move(head.person),
          .revision = head.revision,
          .plan = std::move(head.plan),
          .format = std::move(head.format),
          .from = from,
          .from_partition = head.source_partition,
          .from_offset = head.source_offset};
}

Result<> show_value(const cases::Display& display, const cases::Blob& value, std::string& form,
                    std::optional<std::string>& text) {
  LAZARET_ASSIGN(auto shown, display.show(value));
  if (shown.form != "null" && shown.form != "masked") text = std::move(shown.text);
  form = std::move(shown.form);
  return {};
}

}  // namespace

Result<> list_cases(const cases::Desk& desk, const cases::Filter& filter, cases::Walk walk,
                    const cases::Display& display, const std::function<void(const CaseRow&)>& each) {
  LAZARET_ASSIGN(const auto selection, cases::select_cases(desk, filter));
  LAZARET_ASSIGN(const auto sources, cases::all_sources(desk));
  walk.with_bytes = display.mask.has_fields();
  return cases::each_page(desk, selection, walk, [&](std::vector<cases::FullCase>& page) -> Result<> {
    for (auto& item : page) {
      display.scrub(item);
      const auto& from = std::ranges::find(sources, item.head.source, &cases::Source::id)->topic;
      each(to_case_row(std::move(item.head), from));
    }
    return {};
  });
}

Result<std::pair<CaseRow, CaseDetail>> show_case(const cases::Desk& desk, const std::string& id,
                                                 const cases::Display& display) {
  LAZARET_ASSIGN(auto dossier, cases::find_case(desk, id));
  cases::FullCase& item = dossier.item;
  display.scrub(item);
  CaseDetail detail{.headers = cases::unpack_headers(item.body.headers), .stack = item.body.stack};
  for (Header& header : detail.headers) {
    header.value =
        display.mask.hides_header(header.name) ? std::string(format::kMasked) : spelled(std::move(header.value));
  }
  if (item.head.state != cases::State::purged)
    LAZARET_TRY(show_value(display, item.value(), detail.value_form, detail.value));
  // The original is often just what a decoder refuses.
  if (item.head.revision > 0 && !show_value(display, item.body.value, detail.original_form, detail.original)) {
    LAZARET_TRY(show_value({.mask = display.mask}, item.body.value, detail.original_form, detail.original));
  }
  for (const auto& each : dossier.deliveries) {
    if (each.outcome != cases::Outcome::pending)
      detail.redrives.push_back({.plan = each.plan, .revision = each.revision, .outcome = each.outcome});
  }
  for (const auto& each : dossier.audit) {
    detail.history.push_back({.at = each.made_at,
                              .person = each.person,
                              .action = each.action,
                              .detail = each.detail,
                              .reason = each.reason});
  }
  return std::pair(to_case_row(std::move(item.head), dossier.source.topic), std::move(detail));
}

}  // namespace lazaret::app
