#include "cases/fix.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "cases/labels.hpp"
#include "cases/ownership.hpp"
#include "cases/pages.hpp"
#include "format/bytes.hpp"
#include "format/json_spans.hpp"

namespace lazaret::cases {
namespace {

class Fixer {
 public:
  Fixer(const Desk& desk, const Edit& edit, const Display& display, FixReport& report)
      : desk_(desk), edit_(edit), display_(display), report_(report) {}

  Result<> load_rules() {
    LAZARET_ASSIGN(const auto sources, all_sources(desk_));
    for (const Source& source : sources) {
      LAZARET_ASSIGN(labellers_[source.id], Labeller::of(source));
    }
    return {};
  }

  Result<> fix_page(std::vector<FullCase>& page) {
    LAZARET_ASSIGN(auto values, edit_.apply(page));
    std::vector<FullCase> revised;
    Revision revision{.made_at = present(), .person = desk_.person, .reason = desk_.reason, .how = edit_.how};
    for (std::string* text : {&revision.person, &revision.reason, &revision.how}) format::make_text(*text);
    for (auto [item, value] : std::views::zip(page, values)) {
      if (!value) {
        refuse(item, value.error().message);
      } else if (*value == item.value()) {
        ++report_.unchanged;
      } else {
        if (++report_.changed <= kCasesShown) {
          LAZARET_ASSIGN(const auto differences, display_.compare(item, item.value(), *value));
          report_.diffs.append_range(differences);
        }
        item.latest = revision;
        item.latest.case_seq = item.head.seq;
        item.latest.revision = ++item.head.revision;
        item.latest.value = *std::move(value);
        revised.push_back(std::move(item));
      }
    }
    if (desk_.execute && !revised.empty()) LAZARET_TRY(save(revised));
    desk_.progress(desk_.execute ? "fixing" : "trying the fix", report_.changed + report_.unchanged + report_.failed,
                   report_.cases);
    return {};
  }

 private:
  void refuse(const FullCase& item, std::string why) {
    if (++report_.failed <= kCasesShown) report_.refusals.push_back({.id = item.head.id, .why = std::move(why)});
  }

  Result<> save(std::vector<FullCase>& revised) {
    if (entry_ == 0) {
      LAZARET_ASSIGN(entry_, record_intent(desk_, "fix", report_.cases, report_.how));
    }
    return desk_.db().exclusively([&]() -> Result<> {
      LAZARET_ASSIGN(
          const auto taken,
          sql::run_each(
              desk_.db(),
              "UPDATE cases SET state = 'fixed', revision = $2 WHERE seq = $1 AND revision + 1 = $2 AND state = $3",
              revised, [](const FullCase& item) {
                return sql::Params{item.head.seq, item.head.revision, name(item.head.state)};
              }));
      std::vector<std::int64_t> seqs;
      std::vector<const Revision*> revisions;
      std::vector<FullCase> relabelled;
      for (std::size_t i = 0; FullCase& item : revised) {
        if (!taken[i++]) {
          --report_.changed;
          refuse(item, "somebody else changed it meanwhile");
          continue;
        }
        seqs.push_back(item.head.seq);
        revisions.push_back(&item.latest);
        const Blob old_key = item.head.business_key;
        labellers_[item.head.source].label(item.head, item.message());
        if (item.head.business_key != old_key) relabelled.push_back({.head = item.head});
      }
      LAZARET_TRY(
          desk_.db().run_many(sql::insert_into<Revision>("revisions"), revisions.size(),
                              [&](std::size_t i, sql::Params& params) { sql::append_params(*revisions[i], params); }));
      LAZARET_TRY(save_labels(desk_, relabelled));
      return link_audit(desk_, entry_, seqs);
    });
  }

  const Desk& desk_;
  const Edit& edit_;
  const Display& display_;
  FixReport& report_;
  std::map<std::int64_t, Labeller> labellers_;
  std::int64_t entry_ = 0;
};

}  // namespace

Edit edit_each(std::string how, std::function<Result<Blob>(const FullCase&)> edit) {
  return {.how = std::move(how), .apply = [edit = std::move(edit)](std::span<const FullCase> page) {
            return page | std::views::transform(edit) | std::ranges::to<std::vector>();
          }};
}

Edit splice_json(std::vector<format::JsonEdit> edits) {
  auto how = fmt::to_string(fmt::join(edits | std::views::transform(&format::JsonEdit::describe), ", "));
  return edit_each(std::move(how), [edits = std::move(edits)](const FullCase& item) -> Result<Blob> {
    std::string text = item.value().value_or("");
    if (!format::check_json(text))
      return fail("its value is not JSON; replace it with --value, --value-file, --edit or --transform");
    for (const auto& edit : edits) LAZARET_TRY(edit.apply(text));
    return text;
  });
}

Result<FixReport> fix_cases(const Desk& desk, const Filter& filter, const Edit& edit, const Display& display) {
  using enum State;
  LAZARET_ASSIGN(const auto selection,
                 select_for_change(desk, filter, "fix", {open, fixed, sent, handled}, {open, fixed}));
  const auto selected = describe(filter);
  FixReport report{.how = selected.empty() ? edit.how : fmt::format("{} ({})", edit.how, selected),
                   .up_to = selection.up_to,
                   .executed = desk.execute};
  LAZARET_ASSIGN(report.cases, count_owned(desk, selection));
  Fixer fixer(desk, edit, display, report);
  LAZARET_TRY(fixer.load_rules());
  LAZARET_TRY(each_page(desk, selection, {}, [&](std::vector<FullCase>& page) { return fixer.fix_page(page); }));
  for (const char* table : {"cases", "revisions"})
    LAZARET_TRY(note_growth(desk, table, desk.execute ? report.changed : 0));
  return report;
}

}  // namespace lazaret::cases
