#include "cases/find.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "cases/labels.hpp"
#include "cases/pages.hpp"
#include "format/words.hpp"

namespace lazaret::cases {
namespace {

using Tally = std::map<std::string, std::int64_t>;

std::vector<std::string> most_frequent(Tally tally) {
  constexpr std::size_t kFew = 5;
  tally.erase("");
  auto names = tally | std::views::keys | std::ranges::to<std::vector>();
  std::ranges::stable_sort(names, std::greater{}, [&](const std::string& each) { return tally[each]; });
  if (names.size() > kFew) {
    names[kFew] = fmt::format("{} more", names.size() - kFew);
    names.resize(kFew + 1);
  }
  return names;
}

/// The cases of a cause that have a topic, a group, a producer, a version and a bucket in common.
struct CauseSlice {
  std::string cause;
  std::string topic;
  std::string group;
  std::string producer;
  std::string version;
  std::int64_t bucket = 0;  ///< Of a trend. Negative before its start.
  std::int64_t cases = 0;
  std::int64_t open = 0;
  Time first_seen{};
  Time last_seen{};
};

CauseSummary summarise(const Cause& cause, std::span<const CauseSlice> slices) {
  CauseSummary summary{.id = cause.id,
                       .first_seen = slices.front().first_seen,
                       .last_seen = slices.front().last_seen,
                       .class_ = cause.error_class,
                       .type = cause.error_type,
                       .pattern = cause.pattern,
                       .fingerprint = cause.fingerprint};
  Tally topics;
  Tally groups;
  Tally producers;
  for (const CauseSlice& slice : slices) {
    summary.cases += slice.cases;
    summary.open += slice.open;
    summary.first_seen = std::min(summary.first_seen, slice.first_seen);
    summary.last_seen = std::max(summary.last_seen, slice.last_seen);
    topics[slice.topic] += slice.cases;
    groups[slice.group] += slice.cases;
    producers[std::string(format::trim(slice.producer + " " + slice.version))] += slice.cases;
  }
  summary.topics = most_frequent(std::move(topics));
  summary.groups = most_frequent(std::move(groups));
  summary.producers = most_frequent(std::move(producers));
  return summary;
}

void fill_trends(Trends& trends, std::span<const CauseSlice> slices) {
  for (const CauseSlice& slice : slices)
    trends.by_cause.try_emplace(slice.cause, trends.blank).first->second.add(slice.bucket, slice.cases);
}

/// `rest` joins `x`, whose columns are a `Row`'s, to the cases through a column `case_seq`.
template <class Row>
Result<> attach_rows(const Desk& desk, std::vector<Dossier>& dossiers, std::vector<Row> Dossier::* rows,
                     const std::string& rest) {
  const auto seq_of = [](const Dossier& dossier) { return dossier.item.head.seq; };
  LAZARET_TRY(desk.db().run(fmt::format("SELECT case_seq, {} FROM {}", sql::columns<Row>("x."), rest), {},
                            [&](const sql::Row& row) {
                              int column = 1;
                              Dossier& dossier = *std::ranges::lower_bound(dossiers, row.integer(0), {}, seq_of);
                              sql::read_row(row, column, (dossier.*rows).emplace_back());
                            }));
  return {};
}

}  // namespace

Result<std::vector<CauseSummary>> find_causes(const Desk& desk, const Filter& filter, Trends* trends) {
  LAZARET_ASSIGN(const auto selection, select_cases(desk, filter));
  const std::string bucket = trends == nullptr ? "CAST(0 AS BIGINT)" : trends->blank.bucket_of_case();
  LAZARET_ASSIGN(
      const auto slices,
      sql::query<CauseSlice>(
          desk.db(),
          fmt::format(
              "SELECT {}, origin_topic, consumer_group, producer, version, {}, count(*), count(*) FILTER (WHERE "
              "state IN ('open', 'fixed')), "
              "min(first_failure), max(last_failure) FROM cases c WHERE {} GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1",
              unindexed(desk, "cause"), bucket, selection.condition),
          selection.params()));
  if (trends != nullptr) fill_trends(*trends, slices);
  LAZARET_ASSIGN(auto causes, sql::select<Cause>(desk.db(), "causes"));
  std::vector<CauseSummary> summaries;
  for (const Cause& cause : causes) {
    const auto own = std::ranges::equal_range(slices, cause.id, {}, &CauseSlice::cause);
    if (!own.empty()) summaries.push_back(summarise(cause, own));
  }
  std::ranges::sort(summaries, std::greater{},
                    [](const CauseSummary& each) { return std::tie(each.open, each.cases, each.last_seen, each.id); });
  return summaries;
}

Result<std::vector<Dossier>> load_dossiers(const Desk& desk, std::vector<FullCase> page) {
  const auto among = fmt::format("WHERE case_seq IN ({})", fmt::join(seqs_of(page), ","));
  LAZARET_ASSIGN(const auto sources, all_sources(desk));
  std::vector<Dossier> dossiers;
  dossiers.reserve(page.size());
  for (FullCase& item : page) {
    const Source& source = *std::ranges::find(sources, item.head.source, &Source::id);
    dossiers.push_back({.item = std::move(item), .source = source});
  }
  LAZARET_TRY(attach_rows(desk, dossiers, &Dossier::revisions,
                          fmt::format("revisions x {} ORDER BY case_seq, revision", among)));
  LAZARET_TRY(
      attach_rows(desk, dossiers, &Dossier::deliveries, fmt::format("deliveries x {} ORDER BY case_seq, plan", among)));
  LAZARET_TRY(attach_rows(
      desk, dossiers, &Dossier::audit,
      fmt::format("audit_cases JOIN audit x ON x.seq = entry {} ORDER BY case_seq, x.made_at, x.seq", among)));
  return dossiers;
}

Result<Dossier> find_case(const Desk& desk, const std::string& id) {
  LAZARET_ASSIGN(const auto whole, complete_id(desk, "cases", "case", id));
  LAZARET_ASSIGN(const auto seq, desk.db().integer("SELECT seq FROM cases WHERE id = $1", {whole}));
  LAZARET_ASSIGN(auto page, load_cases(desk, {&seq, 1}));
  LAZARET_ASSIGN(auto dossiers, load_dossiers(desk, std::move(page)));
  return std::move(dossiers.front());
}

Result<std::vector<AuditEntry>> find_audit(const Desk& desk, const AuditQuery& query) {
  std::string of_case;
  if (!query.case_id.empty()) {
    LAZARET_ASSIGN(const auto dossier, find_case(desk, query.case_id));
    of_case = fmt::format("AND seq IN (SELECT entry FROM audit_cases WHERE case_seq = {})", dossier.item.head.seq);
  }
  const auto* older =
      query.before.empty() ? "$5 = ''" : "(made_at, seq) < (SELECT made_at, seq FROM audit WHERE id = $5)";
  LAZARET_ASSIGN(auto entries, sql::select<AuditEntry>(
                                   desk.db(),
                                   fmt::format("audit WHERE made_at >= $1 AND ($2 = '' OR {}) AND ($3 = '' OR "
                                               "action = $3) {} AND {} ORDER BY made_at DESC, seq DESC LIMIT $4",
                                               desk.db().contains("person", "$2"), of_case, older),
                                   {query.since.value_or(Time{}), query.person, query.action,
                                    query.newest.value_or(std::numeric_limits<std::int64_t>::max()), query.before}));
  std::ranges::reverse(entries);
  return entries;
}

}  // namespace lazaret::cases
