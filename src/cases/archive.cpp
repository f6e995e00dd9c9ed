#include "cases/archive.hpp"

#include <fmt/format.h>

#include "cases/archive_line.hpp"
#include "cases/labels.hpp"
#include "cases/pages.hpp"
#include "format/json_spans.hpp"

namespace lazaret::cases {
namespace {

class Importer {
 public:
  Importer(const Desk& desk, Imported& result) : desk_(desk), result_(result) {}

  Result<> run(std::istream& input, const std::string& label, std::int64_t entry) {
    entry_ = entry;
    LAZARET_ASSIGN(last_seq_, desk_.db().integer("SELECT max(seq) FROM cases"));
    std::string line;
    for (std::int64_t number = 1; std::getline(input, line); ++number) {
      if (format::json_root(line).empty()) continue;
      auto dossier = from_archive_line(line);
      if (!dossier)
        return fail(
            fmt::format("nothing was imported, because of line {} of {}: {}", number, label, dossier.error().message));
      LAZARET_TRY(add(*dossier));
      desk_.progress("importing", ++result_.cases, 0);
    }
    if (input.bad()) return fail(fmt::format("nothing was imported, because {} could not be read", label));
    return desk_.execute ? save_causes(desk_, causes_.take()) : Result<>{};
  }

 private:
  Result<> add(Dossier& dossier) {
    Case& head = dossier.item.head;
    LAZARET_ASSIGN(const auto known, sql::select<Case>(desk_.db(), "cases WHERE id = $1", {head.id}));
    const auto untouched = [](const Case& each) {
      return each.state == State::open && each.revision == 0 && each.plan.empty();
    };
    if (!known.empty() && known.front().state != State::purged && (!untouched(known.front()) || untouched(head))) {
      ++result_.kept;
      return {};
    }
    ++(known.empty() ? result_.added : result_.replaced);
    if (!desk_.execute) return {};

    head.seq = dossier.item.body.case_seq = known.empty() ? ++last_seq_ : known.front().seq;
    if (!known.empty()) {
      LAZARET_TRY(desk_.db().run("DELETE FROM cases WHERE seq = $1", {head.seq}));
      LAZARET_TRY(desk_.db().run("DELETE FROM bodies WHERE case_seq = $1", {head.seq}));
    }
    LAZARET_ASSIGN(head.source, source_id(dossier.source));
    head.cause = causes_.cause_of(head);
    LAZARET_TRY(sql::insert(desk_.db(), "cases", head));
    LAZARET_TRY(sql::insert(desk_.db(), "bodies", dossier.item.body));
    return add_history(dossier);
  }

  Result<> add_history(Dossier& dossier) {
    const std::int64_t seq = dossier.item.head.seq;
    for (Revision& revision : dossier.revisions) {
      revision.case_seq = seq;
      LAZARET_TRY(sql::insert(desk_.db(), "revisions", revision));
    }
    for (Delivery& delivery : dossier.deliveries) {
      delivery.case_seq = seq;
      LAZARET_TRY(sql::insert(desk_.db(), "deliveries", delivery, " ON CONFLICT DO NOTHING"));
    }
    for (const AuditEntry& entry : dossier.audit) {
      std::int64_t& local = entries_[entry.id];
      if (local == 0) {
        LAZARET_ASSIGN(local, append_audit(desk_, entry));
      }
      LAZARET_TRY(link_audit(desk_, local, {&seq, 1}));
    }
    return link_audit(desk_, entry_, {&seq, 1});
  }

  Result<std::int64_t> source_id(const Source& source) {
    std::int64_t& id = sources_[{source.cluster, source.topic}];
    if (id != 0) return id;
    LAZARET_TRY(Labeller::of(source));
    LAZARET_ASSIGN(const auto stored, remember_source(desk_, source));
    return id = stored.id;
  }

  const Desk& desk_;
  Imported& result_;
  std::int64_t entry_ = 0;
  std::int64_t last_seq_ = 0;
  CauseBook causes_;
  std::map<std::string, std::int64_t> entries_;
  std::map<std::pair<std::string, std::string>, std::int64_t> sources_;
};

}  // namespace

Result<std::int64_t> export_cases(const Desk& desk, const Filter& filter,
                                  const std::function<Result<>(std::string_view)>& write) {
  LAZARET_ASSIGN(auto selection, select_cases(desk, filter));
  selection.condition += " AND c.state <> 'purged'";
  LAZARET_ASSIGN(const auto total, count_cases(desk, selection));
  std::int64_t done = 0;
  LAZARET_TRY(each_page(desk, selection, {}, [&](std::vector<FullCase>& page) -> Result<> {
    LAZARET_ASSIGN(const auto dossiers, load_dossiers(desk, std::move(page)));
    for (const Dossier& dossier : dossiers) LAZARET_TRY(write(to_archive_line(dossier) + '\n'));
    desk.progress("exporting", done += std::ssize(dossiers), total);
    return {};
  }));
  return done;
}

Result<Imported> import_cases(const Desk& desk, std::istream& input, const std::string& label) {
  Imported result{.executed = desk.execute};
  Importer importer(desk, result);
  if (!desk.execute) {
    LAZARET_TRY(importer.run(input, label, 0));
    return result;
  }
  LAZARET_ASSIGN(const auto entry, record_intent(desk, "import", 0, label));
  LAZARET_TRY(desk.db().exclusively([&] { return importer.run(input, label, entry); }));
  LAZARET_TRY(note_growth(desk, "cases", result.added));
  return result;
}

}  // namespace lazaret::cases
