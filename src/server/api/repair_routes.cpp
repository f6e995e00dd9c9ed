// fix, discard, close and purge.

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "app/edits.hpp"
#include "cases/lifecycle.hpp"
#include "format/base64.hpp"
#include "format/bytes.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {
namespace {

Result<cases::Edit> edit_asked(Call& call) {
  const app::Settings& settings = call.settings();
  if (!settings.has("value-base64")) {
    const auto kinds =
        std::ranges::count(std::array{settings.has("set") || settings.has("remove"), settings.has("value"),
                                      settings.has("null"), settings.has("revert")},
                           true);
    if (kinds != 1)
      return fail("give one kind of change: set and remove, value, value_base64, null or revert", Error::Kind::usage);
    return app::edit_of(settings, call.context.log);
  }
  auto bytes = format::from_base64(settings.text("value-base64"));
  if (!bytes) return settings.refuse("value-base64", "it is not padded base64");
  const bool typed = bytes->size() <= kLongestWord && format::is_text(*bytes);
  call.words.insert(call.words.end(), {typed ? "--value" : "--value-file", typed ? *bytes : "FILE"});
  return app::replacement(std::move(bytes), call.context.log);
}

/// Two people may have one case in their editors. The store itself refuses a change made after the edit has seen it.
Result<cases::Edit> only_at_revision(Call& call, const cases::Filter& filter, cases::Edit edit) {
  const auto revision = call.settings().integer("revision");
  if (!revision) return edit;
  if (filter.ids.size() != 1) return call.settings().refuse("revision", "it takes one case");
  edit.apply = [&call, revision,
                apply = std::move(edit.apply)](std::span<const cases::FullCase> page) -> decltype(edit.apply(page)) {
    const cases::Case& head = page.front().head;
    if (head.revision == revision) return apply(page);
    return call.refuse(Code::stale_revision, fmt::format("case {} is at revision {} now, not {}; look at it again",
                                                         head.id, head.revision, *revision));
  };
  return edit;
}

/// Thousands of cases are in memory at once, each with its own copy of the change.
Result<> check_bulk(Call& call, const cases::Filter& filter) {
  constexpr std::size_t kLargestBulkChange = 16 << 10;
  std::size_t bytes = 0;
  for (const auto* option : {"set", "value", "value-base64"}) {
    for (const auto& text : call.settings().list(option)) bytes += text.size();
  }
  if (bytes <= kLargestBulkChange || filter.ids.size() == 1) return {};
  return call.refuse(Code::too_large, "a change of more than 16 KiB takes one case, by its id");
}

Result<Reply> fix_cases(Call& call) {
  LAZARET_ASSIGN(const auto filter, app::target_of(call.settings(), true));
  LAZARET_TRY(check_bulk(call, filter));
  LAZARET_ASSIGN(const auto display, app::display_of(call.settings()));
  LAZARET_ASSIGN(auto edit, edit_asked(call));
  LAZARET_ASSIGN(edit, only_at_revision(call, filter, std::move(edit)));
  LAZARET_ASSIGN(const auto report, cases::fix_cases(*call.desk, filter, edit, display));
  return action_reply(call, report);
}

Result<Reply> take_step(Call& call, cases::Step step) {
  LAZARET_ASSIGN(const auto filter, app::target_of(call.settings(), true));
  LAZARET_ASSIGN(const auto change, cases::change_state(*call.desk, filter, step));
  return action_reply(call, change);
}

Result<Reply> discard_cases(Call& call) {
  return take_step(call, call.settings().has("undo") ? cases::Step::undo_discard : cases::Step::discard);
}
Result<Reply> close_cases(Call& call) {
  return take_step(call, call.settings().has("undo") ? cases::Step::undo_close : cases::Step::close);
}
Result<Reply> purge_cases(Call& call) { return take_step(call, cases::Step::purge); }

}  // namespace

std::vector<Route> repair_routes() {
  return {{"POST", "/fix", Role::operator_, fix_cases, "fix",
           "FILTER all up-to set remove value null revert unmask execute reason +value-base64 +revision +background"},
          {"POST", "/discard", Role::operator_, discard_cases, "discard",
           "FILTER all up-to undo execute reason +background"},
          {"POST", "/close", Role::operator_, close_cases, "close", "FILTER all up-to undo execute reason +background"},
          {"POST", "/purge", Role::admin, purge_cases, "purge", "FILTER all up-to execute reason +background"}};
}

}  // namespace lazaret::api
