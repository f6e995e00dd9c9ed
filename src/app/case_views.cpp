#include "app/case_views.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/text.hpp"
#include "app/units.hpp"
#include "format/bytes.hpp"
#include "format/csv.hpp"
#include "format/message_id.hpp"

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
          .from_offset = head.source_offset,
          .queue = unless(std::move(head.origin_queue), {}),
          .message_id = unless(std::string(format::producers_id(head.origin_message_id)), {})};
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

Result<std::pair<CaseRow, CaseDetail>> show_case(cases::Dossier dossier, const cases::Display& display) {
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

/// The byte order mark is what makes a spreadsheet read UTF-8.
Result<std::int64_t> export_csv(const cases::Desk& desk, const cases::Filter& filter, const cases::Display& display,
                                const WriteText& write) {
  auto written =
      write("\xEF\xBB\xBFid,state,topic,partition,offset,group,key,business_key,cause,last_failure,type,reason\r\n");
  const auto text = [](const std::optional<std::string>& cell) {
    return format::csv_cell(printable(cell.value_or("")));
  };
  const auto number = [](std::optional<std::int64_t> cell) { return cell ? std::to_string(*cell) : ""; };
  std::int64_t count = 0;
  LAZARET_TRY(list_cases(desk, filter, {}, display, [&](const CaseRow& row) {
    if (!written) return;
    ++count;
    written = write(fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\r\n", text(row.id), name(row.state),
                                text(row.topic), row.queue ? text(row.queue) : number(row.partition),
                                number(row.offset), text(row.group), text(row.key), text(row.business_key),
                                text(row.cause), format_time(row.last_failure), text(row.type), text(row.reason)));
  }));
  return written.transform([&] { return count; });
}

AuditRow audit_row(const cases::AuditEntry& entry) {
  return {.at = entry.made_at,
          .person = entry.person,
          .action = entry.action,
          .cases = entry.cases,
          .detail = entry.detail,
          .reason = entry.reason,
          .id = entry.id};
}

}  // namespace lazaret::app
