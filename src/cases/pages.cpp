#include "cases/pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace lazaret::cases {
namespace {

constexpr std::int64_t kPageBytes = std::int64_t{32} << 20U;

Result<std::vector<FullCase>> read_page(const Desk& desk, const std::string& rest, const sql::Params& params,
                                        const Walk& walk) {
  if (walk.with_bytes) {
    LAZARET_ASSIGN(const auto seqs,
                   page_of(desk, fmt::format("SELECT c.seq, {} FROM {}", size_of_case("c.seq"), rest), params));
    LAZARET_ASSIGN(auto page, load_cases(desk, seqs));
    if (walk.newest_first) std::ranges::reverse(page);
    return page;
  }
  std::vector<FullCase> page;
  LAZARET_TRY(
      desk.db().run(fmt::format("SELECT {} FROM {}", sql::columns<Case>(), rest), params, [&](const sql::Row& row) {
        int column = 0;
        sql::read_row(row, column, page.emplace_back().head);
      }));
  return page;
}

}  // namespace

std::string size_of_case(std::string_view seq) {
  return fmt::format(
      "(SELECT coalesce(length(s.value), 0) + length(s.headers) + octet_length(s.stack) FROM bodies s WHERE s.case_seq "
      "= {})",
      seq);
}

Result<std::vector<std::int64_t>> page_of(const Desk& desk, const std::string& sizes, const sql::Params& params) {
  std::vector<std::int64_t> seqs;
  std::int64_t bytes = 0;
  LAZARET_TRY(desk.db().run(sizes, params, [&](const sql::Row& row) {
    if (bytes < kPageBytes) seqs.push_back(row.integer(0));
    bytes += row.integer(1);
  }));
  return seqs;
}

Result<std::vector<FullCase>> load_cases(const Desk& desk, std::span<const std::int64_t> seqs) {
  std::vector<FullCase> page;
  if (seqs.empty()) return page;
  page.reserve(seqs.size());
  // The bounds keep PostgreSQL from reading a whole table to join a page of it.
  const auto [lowest, highest] = std::ranges::minmax(seqs);
  const auto query = fmt::format(
      "SELECT {}, {}, {} FROM cases c LEFT JOIN bodies b ON b.case_seq = c.seq AND b.case_seq BETWEEN $1 AND $2 "
      "LEFT JOIN revisions r ON r.case_seq = c.seq AND r.revision = c.revision AND r.case_seq BETWEEN $1 AND $2 "
      "WHERE c.seq IN ({}) ORDER BY c.seq",
      sql::columns<Case>("c."), sql::columns<Body>("b."), sql::columns<Revision>("r."), fmt::join(seqs, ","));
  LAZARET_TRY(desk.db().run(query, {lowest, highest}, [&](const sql::Row& row) {
    int column = 0;
    FullCase& item = page.emplace_back();
    sql::read_row(row, column, item.head);
    sql::read_row(row, column, item.body);
    sql::read_row(row, column, item.latest);
  }));
  return page;
}

Result<> each_page(const Desk& desk, const Selection& selection, const Walk& walk, const EachPage& each) {
  std::int64_t last = walk.newest_first ? std::numeric_limits<std::int64_t>::max() : 0;
  if (!walk.after.empty()) {
    LAZARET_ASSIGN(const auto id, complete_id(desk, "cases", "case", walk.after));
    LAZARET_ASSIGN(last, desk.db().integer("SELECT seq FROM cases WHERE id = $1", {id}));
  }
  for (std::int64_t left = walk.limit; left > 0;) {
    // The cursor comes first, because of two bounds on one side SQLite seeks by the first.
    const auto rest =
        fmt::format("cases c WHERE c.seq {} {} AND {} ORDER BY c.seq {} LIMIT {}", walk.newest_first ? '<' : '>', last,
                    selection.condition, walk.newest_first ? "DESC" : "", std::min(left, kPageRows));
    LAZARET_ASSIGN(auto page, read_page(desk, rest, selection.params(), walk));
    if (page.empty()) break;
    last = page.back().head.seq;
    left -= std::ssize(page);
    LAZARET_TRY(each(page));
  }
  return {};
}

Result<std::int64_t> count_cases(const Desk& desk, const Selection& selection) {
  return desk.db().integer("SELECT count(*) FROM cases c WHERE " + selection.condition, selection.params());
}

std::vector<std::int64_t> seqs_of(std::span<const FullCase> page) {
  return page | std::views::transform([](const FullCase& item) { return item.head.seq; }) |
         std::ranges::to<std::vector>();
}

}  // namespace lazaret::cases
