#include "cases/lifecycle.hpp"

#include <fmt/format.h>

#include "cases/ownership.hpp"
#include "cases/pages.hpp"

namespace lazaret::cases {
namespace {

struct StepRule {
  std::string_view action;
  std::vector<State> allowed;
  std::vector<State> usual;
  std::string_view assignment;
};

StepRule rule_of(Step step) {
  using enum State;
  switch (step) {
    case Step::discard: return {"discard", {open, fixed}, {open, fixed}, "state = 'discarded'"};
    case Step::close: return {"close", {handled, sent, discarded, open, fixed}, {handled}, "state = 'closed'"};
    case Step::undo_discard:
      return {"undo-discard", {discarded}, {discarded}, "state = CASE WHEN revision > 0 THEN 'fixed' ELSE 'open' END"};
    case Step::undo_close:
      // One that was delivered must not become open, or the next redrive by a filter would send it again.
      return {
          "undo-close",
          {closed},
          {closed},
          "state = coalesce((SELECT outcome FROM deliveries d WHERE d.case_seq = cases.seq AND d.plan = cases.plan AND "
          "outcome IN ('sent', 'handled')), CASE WHEN revision > 0 THEN 'fixed' ELSE 'open' END)"};
    case Step::purge:
      return {"purge",
              {closed},
              {closed},
              "state = 'purged', record_key = NULL, business_key = NULL, key_hash = 0, business_hash = 0, reason = '', "
              "revision = 0"};
  }
  std::unreachable();
}

Result<std::vector<StateChange::Copy>> copies_of(const Desk& desk, const Selection& selection) {
  std::vector<StateChange::Copy> copies;
  const auto add = [&](std::string_view topic, std::string_view offset, std::string_view join, std::string_view what) {
    const auto query = fmt::format(
        "SELECT {0}, count(*), min({1}), max({1}) FROM cases c {2} WHERE {3} AND {0} <> '' GROUP BY 1 ORDER BY 1",
        topic, offset, join, selection.condition);
    return desk.db().run(query, selection.params(), [&](const sql::Row& row) {
      copies.push_back({.place = fmt::format("topic {}", row.bytes(0).value_or("")),
                        .what = fmt::format(fmt::runtime(what), row.integer(1), row.integer(2), row.integer(3))});
    });
  };
  LAZARET_TRY(add("s.topic", "c.source_offset", "JOIN sources s ON s.id = c.source",
                  "{} dead letters at offsets {} to {}, and any later failure of them"));
  LAZARET_TRY(add("c.origin_topic", "c.origin_offset", "", "{} originals at offsets {} to {}, until its retention"));
  LAZARET_TRY(add("r.destination", "c.seq",
                  "JOIN deliveries v ON v.case_seq = c.seq AND v.outcome NOT IN ('pending', 'skipped') JOIN routes r "
                  "ON r.plan = v.plan AND "
                  "r.source = c.source AND r.origin_topic = c.origin_topic AND r.consumer_group = c.consumer_group",
                  "{0} redriven copies, until its retention or compaction"));
  copies.push_back({.place = "exports, backups, other stores", .what = "whatever they took of these cases"});
  if (desk.db().dialect() == sql::Dialect::postgres) {
    copies.push_back({.place = "PostgreSQL", .what = "dead rows and the write-ahead log, until they are reused"});
  }
  return copies;
}

Result<> erase_bytes(const Desk& desk, std::span<const std::int64_t> seqs) {
  for (const char* statement :
       {"DELETE FROM bodies WHERE case_seq = $1", "DELETE FROM revisions WHERE case_seq = $1"}) {
    LAZARET_TRY(sql::run_each(desk.db(), statement, seqs, [](std::int64_t seq) { return sql::Params{seq}; }));
  }
  return {};
}

/// Gives how many it changed. One that somebody else has moved since the page was read is left alone.
Result<std::int64_t> step_page(const Desk& desk, Step step, std::int64_t entry, std::span<const FullCase> page) {
  std::vector<std::int64_t> seqs;
  LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(
        const auto changed,
        sql::run_each(desk.db(),
                      fmt::format("UPDATE cases SET {} WHERE seq = $1 AND state = $2", rule_of(step).assignment), page,
                      [](const FullCase& item) { return sql::Params{item.head.seq, name(item.head.state)}; }));
    for (std::size_t i = 0; i < page.size(); ++i) {
      if (changed[i]) seqs.push_back(page[i].head.seq);
    }
    if (step == Step::purge) LAZARET_TRY(erase_bytes(desk, seqs));
    return link_audit(desk, entry, seqs);
  }));
  return std::ssize(seqs);
}

Result<> finish_purge(const Desk& desk) {
  LAZARET_TRY(desk.db().exclusively([&] {
    return desk.db().script(
        "DELETE FROM parts WHERE EXISTS (SELECT 1 FROM cases WHERE id = case_id AND state = 'purged');"
        "DELETE FROM causes WHERE NOT EXISTS (SELECT 1 FROM cases WHERE cause = causes.id AND state <> 'purged')");
  }));
  if (desk.db().dialect() == sql::Dialect::postgres) return {};
  return desk.db().script("PRAGMA wal_checkpoint(TRUNCATE)");  // The journal still holds the old pages.
}

}  // namespace

Result<StateChange> change_state(const Desk& desk, const Filter& filter, Step step) {
  const StepRule rule = rule_of(step);
  LAZARET_ASSIGN(const auto selection, select_for_change(desk, filter, rule.action, rule.allowed, rule.usual));
  StateChange change{.action = std::string(rule.action),
                     .selection = describe(filter),
                     .up_to = selection.up_to,
                     .executed = desk.execute};
  LAZARET_ASSIGN(const auto total, count_owned(desk, selection));
  if (total == 0) return change;
  LAZARET_TRY(desk.db().run(
      fmt::format("SELECT c.state, count(*) FROM cases c WHERE {} GROUP BY 1", selection.condition), selection.params(),
      [&](const sql::Row& row) { change.states[std::string(row.bytes(0).value_or(""))] = row.integer(1); }));
  if (step == Step::purge) {
    LAZARET_ASSIGN(change.remaining_copies, copies_of(desk, selection));
  }
  if (!desk.execute) {
    change.cases = total;
    return change;
  }
  LAZARET_ASSIGN(const auto entry, record_intent(desk, rule.action, total, change.selection));
  LAZARET_TRY(each_page(desk, selection, {.with_bytes = false}, [&](std::vector<FullCase>& page) -> Result<> {
    LAZARET_ASSIGN(const auto changed, step_page(desk, step, entry, page));
    desk.progress(rule.action, change.cases += changed, total);
    return {};
  }));
  if (step == Step::purge) LAZARET_TRY(finish_purge(desk));
  return change;
}

}  // namespace lazaret::cases
