#include "server/api/reply.hpp"

#include <algorithm>

#include "app/units.hpp"

namespace lazaret::api {
namespace {

constexpr auto kOffsetFields =
    std::to_array<std::string_view>({"offset", "from_offset", "committed", "end", "resume_at"});

/// An error's message often quotes the record, and its pattern masks only ids and numbers.
constexpr auto kPayloadFields = std::to_array<std::string_view>({"key", "business_key", "reason", "pattern", "record"});

void change_fields(app::Value& value, std::span<const std::string_view> names, void (*change)(app::Value&)) {
  if (auto* list = std::get_if<app::List>(&value.data)) {
    for (app::Value& item : *list) change_fields(item, names, change);
  } else if (auto* fields = std::get_if<app::Object>(&value.data)) {
    for (app::Field& each : *fields) {
      if (std::ranges::contains(names, std::string_view(each.name))) change(each.value);
      change_fields(each.value, names, change);
    }
  }
}

}  // namespace

std::string json_text(app::Value value) {
  change_fields(value, kOffsetFields, [](app::Value& offset) {
    if (const auto* number = std::get_if<std::int64_t>(&offset.data)) offset.data = std::to_string(*number);
  });
  std::string text;
  app::append_json(text, value);
  return text;
}

http::Response json_response(app::Value value, int status) {
  return {.status = status, .content_type = "application/json", .body = json_text(std::move(value))};
}

http::Response problem_response(const access::Problem& problem) {
  auto response = json_response(object({field("error", problem)}), status_of(problem.code));
  if (response.status == 401) response.headers.emplace("WWW-Authenticate", "Bearer");
  if (response.status == 429 || response.status == 503) response.headers.emplace("Retry-After", "2");
  return response;
}

app::Value for_role(const Call& call, app::Value value) {
  if (!call.sees_payloads()) change_fields(value, kPayloadFields, [](app::Value& part) { part = {}; });
  return value;
}

void hide_error_filters(app::Value& value) {
  change_fields(value, std::to_array<std::string_view>({"selection", "detail"}), [](app::Value& words) {
    auto& text = std::get<std::string>(words.data);
    const auto at = text.starts_with("error ") ? 0 : std::min(text.find(", error "), text.find("(error "));
    if (at != std::string::npos) text = text.substr(0, text.find("error ", at)) + "error ...";
  });
}

app::Field Window::next(std::int64_t total) const {
  return field("next", total > skip + limit ? std::optional(std::to_string(skip + limit)) : std::nullopt);
}

Result<Window> window_of(const Call& call) {
  const auto skip = call.settings().has("after") ? call.settings().integer("after") : 0;
  if (!skip || *skip < 0 || !std::in_range<std::int32_t>(*skip))
    return call.settings().refuse("after", "it is not the `next` of a page of this list");
  return Window{.skip = *skip, .limit = *call.settings().integer("limit")};
}

}  // namespace lazaret::api
