#pragma once

#include <ranges>

#include "server/api/call.hpp"

// From the structs that commands return to the API's JSON.

namespace lazaret::api {

template <class T>
[[nodiscard]] app::Field field(std::string_view name, const T& item) {
  return {.name = std::string(name), .value = app::to_value(item)};
}

[[nodiscard]] inline app::Value object(app::Object fields) { return {std::move(fields)}; }

/// Offsets become strings, since a browser would round them.
[[nodiscard]] std::string json_text(app::Value value);
[[nodiscard]] http::Response json_response(app::Value value, int status = 200);
[[nodiscard]] http::Response problem_response(const access::Problem& problem);

/// For a viewer, makes null every field that may hold a part of a record, at any depth.
[[nodiscard]] app::Value for_role(const Call& call, app::Value value);

/// The words that describe a selection quote its `error` filter, which is a part of a failure's message.
void hide_error_filters(app::Value& value);

/// What an action did or would do, with its command line and its remarks.
template <class T>
[[nodiscard]] Reply action_reply(const Call& call, const T& result) {
  return object({field("result", result), field("command", call.command()), field("notes", call.notes)});
}

/// Which items of a list to give, where the cursor is a count.
struct Window {
  std::int64_t skip = 0;
  std::int64_t limit = 0;

  /// Enough to tell whether there is a next page.
  [[nodiscard]] std::int64_t needed() const { return skip + limit + 1; }

  template <class Range>
  [[nodiscard]] auto of(const Range& items) const {
    return items | std::views::drop(skip) | std::views::take(limit) | std::ranges::to<std::vector>();
  }

  [[nodiscard]] app::Field next(std::int64_t total) const;
};

[[nodiscard]] Result<Window> window_of(const Call& call);

/// Given one item more than a page holds, drops it, and gives the cursor that leads to it.
template <class Item>
[[nodiscard]] app::Field cut_page(const Call& call, std::vector<Item>& items, std::string Item::* id) {
  if (std::ssize(items) <= call.settings().integer("limit")) return {.name = "next"};
  items.pop_back();
  return field("next", items.back().*id);
}

}  // namespace lazaret::api
