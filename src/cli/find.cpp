// causes, cases and show.

#include <fmt/format.h>
#include <unistd.h>

#include "app/case_views.hpp"
#include "app/text.hpp"
#include "cli/case_options.hpp"
#include "cli/terminal.hpp"

namespace lazaret::cli {
namespace {

constexpr std::int64_t kRowsInATable = 50;

Result<> run_causes(const app::Context& context, Output& out) {
  LAZARET_ASSIGN(const auto filter, app::filter_of(context.settings));
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  LAZARET_ASSIGN(const auto causes, cases::find_causes(desk, filter));
  const auto limit = context.settings.integer("limit").value_or(out.is_table() ? kRowsInATable : std::ssize(causes));
  out.list(std::span(causes).first(std::min(limit, std::ssize(causes))),
           {"id", "cases", "open", "first_seen", "last_seen", "producers", "type", "pattern"});
  if (causes.empty()) return explain_nothing(desk, out);
  if (limit < std::ssize(causes))
    out.note(fmt::format("These are {} of {} causes; --limit shows more.", limit, causes.size()));
  out.hint("To list the cases of the first", {"cases", "--cause", causes.front().id});
  return {};
}

Result<> run_cases(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  LAZARET_ASSIGN(const auto filter, app::filter_of(settings));
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  cases::Walk walk{.newest_first = settings.has("newest"), .after = settings.text("after")};
  const auto limit =
      std::min(settings.integer("limit").value_or(out.is_table() ? kRowsInATable : walk.limit), walk.limit - 1);
  walk.limit = limit + 1;  // The one more tells whether there is a next page.

  std::int64_t found = 0;
  std::string first;
  std::string last;
  out.begin_list({"id", "state", "topic", "partition", "offset", "group", "key", "last_failure", "reason"});
  LAZARET_TRY(app::list_cases(desk, filter, walk, display, [&](const app::CaseRow& row) {
    if (++found > limit) return;
    if (found == 1) first = row.id;
    last = row.id;
    out.row(row);
  }));
  out.end_list();
  if (found == 0) return explain_nothing(desk, out);
  if (found > limit) out.note(fmt::format("There are more. For the next page, add: --after {}", last));
  out.hint("To look at the first", {"show", first});
  return {};
}

Result<> print_raw(const cases::Desk& desk, const app::Settings& settings, const cases::Display& display) {
  if (display.mask.has_fields()) return settings.refuse("raw", "it cannot hide masked fields; add --unmask");
  LAZARET_ASSIGN(const auto dossier, cases::find_case(desk, settings.text("id")));
  const auto& value = settings.has("original") ? dossier.item.body.value : dossier.item.value();
  if (!value) return fail(fmt::format("the value of case {} is null", dossier.item.head.id));
  // A terminal would obey what the bytes say.
  print_data(isatty(STDOUT_FILENO) != 0 ? app::printable(*value) + '\n' : *value);
  return {};
}

void hint_next_step(const app::CaseRow& row, const app::CaseDetail& detail, Output& out) {
  if (row.state == cases::State::open && detail.value_form == "json")
    out.hint("To fix it", {"fix", row.id, "--set", "/field=JSON"});
  if (row.state == cases::State::open && detail.value_form != "json") out.hint("To fix it", {"fix", row.id, "--edit"});
  if (is_unresolved(row.state)) out.hint("To plan its redrive", {"redrive", "--case", row.id});
  if (row.state == cases::State::sent) out.hint("To see whether it was handled", {"verify", row.plan});
  if (row.state == cases::State::handled) out.hint("To close it", {"close", row.id});
}

Result<> run_show(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  LAZARET_ASSIGN(auto display, app::display_of(settings));
  cases::parse_among(std::to_array<std::string_view>({"auto", "json", "text", "hex"}), settings.text("as"),
                     display.form);
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  if (settings.has("raw")) return print_raw(desk, settings, display);
  LAZARET_ASSIGN(auto dossier, cases::find_case(desk, settings.text("id")));
  LAZARET_ASSIGN(const auto shown, app::show_case(std::move(dossier), display));
  auto fields = std::get<app::Object>(app::to_value(shown.first).data);
  fields.append_range(std::get<app::Object>(app::to_value(shown.second).data));
  out.object(fields);
  if (shown.second.value_form == "masked")
    out.note("The value is not JSON, so its masked fields cannot be found. --unmask shows it.");
  hint_next_step(shown.first, shown.second, out);
  return {};
}

app::Option limit_option() {
  return {.name = "limit",
          .type = Type::count,
          .help = "At most this many [default: 50 in a table, all in JSON]",
          .flag_only = true};
}

}  // namespace

Command causes_command() {
  return {.name = "causes",
          .summary = "Group the failed records by what went wrong",
          .details =
              "A cause is a class of failure, an error type, and a message with its ids and numbers masked. Those with "
              "the most open cases come first.",
          .options = joined({app::source_options(), app::filter_options(), {limit_option()}}),
          .examples = {{"What is in a dead-letter topic", "causes -b localhost:9092 --from orders-dlt"},
                       {"What has failed since the deploy", "causes -b localhost:9092 --since 2h"}},
          .run = run_causes};
}

Command cases_command() {
  return {.name = "cases",
          .summary = "List the failed records",
          .details =
              "Collects what is new in the dead-letter topics into the case store, then lists the cases in the order "
              "in which they were collected. "
              "It reads what Lazaret, Spring, Kafka Connect, Kafka Streams and others write.",
          .options =
              joined({app::source_options(),
                      app::filter_options(),
                      {limit_option(),
                       {.name = "after", .value = "ID", .help = "Begin after this case", .flag_only = true},
                       {.name = "newest", .type = Type::flag, .help = "The last collected first", .flag_only = true}},
                      app::display_options()}),
          .examples = {{"List a dead-letter topic", "cases -b localhost:9092 --from orders-dlt"},
                       {"Find one order", "cases -b localhost:9092 --business-key /orderId --business A-17"},
                       {"All open cases, for a script", "cases -b localhost:9092 --state open --output jsonl"}},
          .run = run_cases};
}

Command show_command() {
  return {.name = "show",
          .summary = "Show one case: its record, its error and its history",
          .options = joined(
              {{{.name = "id",
                 .value = "ID",
                 .help = "The case, or a beginning of its id",
                 .required = true,
                 .positional = true},
                {.name = "as",
                 .type = Type::choice,
                 .value = "auto|json|text|hex",
                 .help = "How to show the value",
                 .fallback = "auto",
                 .flag_only = true},
                {.name = "raw", .type = Type::flag, .help = "Print only the value's exact bytes", .flag_only = true},
                {.name = "original",
                 .type = Type::flag,
                 .help = "With --raw: the value before any fix",
                 .flag_only = true}},
               app::display_options(),
               app::source_options()}),
          .examples = {{"Look at a case", "show 4f2a"},
                       {"Read a Protobuf value", "show 4f2a --decoder 'protoc --decode_raw'"},
                       {"Save its value", "show 4f2a --raw > value.bin"}},
          .run = run_show};
}

}  // namespace lazaret::cli
