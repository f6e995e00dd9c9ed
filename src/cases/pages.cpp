#include "cases/pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace lazaret::cases {
namespace {

constexpr std::int64_t kPageBytes = std::int64_t{32} << 20U;

Result<std::vector<FullCase>> read_heads(const Desk& desk, const std::string& rest, const sql::Params& params) {
  std::vector<FullCase> page;
  LAZARET_TRY(
      desk.db().run(fmt::format("SELECT {} FROM {}", sql::columns<Case>(), rest), params, [&](const sql::Row& row) {
        int column = 0;
        sql::read_row(row, column, page.emplace_back().head);
      }));
  return page;
}

Result<std::vector<FullCase>> read_page(const Desk& desk, const std::string& rest, const sql::Params& params,
                                        const Walk& walk) {
  if (!walk.with_bytes) return read_heads(desk, rest, params);
  LAZARET_ASSIGN(const auto seqs,
                 page_of(desk, fmt::format("SELECT c.seq, {} FROM {}", size_of_case("c.seq"), rest), params));
  LAZARET_ASSIGN(auto page, load_cases(desk, seqs));
  if (walk.newest_first) std::ranges::reverse(page);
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
  if (seqs.empty()) return {};
  // Not a join: a bulk change leaves PostgreSQL's statistics stale, and a page must not depend on its guesses.
  const auto among = fmt::format("IN ({})", fmt::join(seqs, ","));
  LAZARET_ASSIGN(auto page, read_heads(desk, fmt::format("cases WHERE seq {} ORDER BY seq", among), {}));
  const auto owner = [&](std::int64_t seq) -> FullCase& {
    return *std::ranges::lower_bound(page, seq, {}, [](const FullCase& item) { return item.head.seq; });
  };
  if (std::ranges::any_of(page, [](const FullCase& item) { return item.head.revision > 0; })) {
    LAZARET_TRY(
        desk.db().run(fmt::format("SELECT {} FROM revisions WHERE case_seq {}", sql::columns<Revision>(), among), {},
                      [&](const sql::Row& row) {
                        int column = 0;
                        if (FullCase& item = owner(row.integer(0)); item.head.revision == row.integer(1))
                          sql::read_row(row, column, item.latest);
                      }));
  }
  LAZARET_ASSIGN(auto bodies, sql::select<Body>(desk.db(), "bodies WHERE case_seq " + among));
  for (Body& body : bodies) owner(body.case_seq).body = std::move(body);
  const auto is_gone = [](const FullCase& item) { return item.head.state != State::purged && item.body.case_seq == 0; };
  if (std::ranges::any_of(page, is_gone)) return fail("somebody purged a case while it was being read; run this again");
  return page;
}

Result<> each_page(const Desk& desk, const Selection& selection, const Walk& walk, const EachPage& each) {
  std::int64_t last = walk.newest_first ? std::numeric_limits<std::int64_t>::max() : 0;
  if (!walk.after.empty()) {
    LAZARET_ASSIGN(const auto id, complete_id(desk, "cases", "case", walk.after));
    LAZARET_ASSIGN(last, desk.db().integer("SELECT seq FROM cases WHERE id = $1", {id}));
  }
  const auto order = fmt::format(fmt::runtime(selection.by_cause ? "c.cause {0}, c.seq {0}" : "c.seq {0}"),
                                 walk.newest_first ? "DESC" : "ASC");
  for (std::int64_t left = walk.limit; left > 0;) {
    // The cursor comes first, because of two bounds on one side SQLite seeks by the first.
    const auto rest =
        fmt::format("cases c WHERE c.seq {} {} AND {} ORDER BY {} LIMIT {}", walk.newest_first ? '<' : '>', last,
                    selection.condition, order, std::min(left, kPageRows));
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
