#include "format/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <vector>

#include "format/bytes.hpp"
#include "format/words.hpp"

namespace lazaret::format {
namespace {

constexpr int kRowsAboveTitles = 50;

/// Takes one row off the front of the text. False if a quotation never ends.
bool take_csv_row(std::string_view& text, char separator, std::vector<std::string>& cells) {
  cells.assign(1, {});
  bool quoted = false;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '"' && quoted && text.starts_with('"')) {
      cells.back() += c;
      text.remove_prefix(1);
    } else if (c == '"' && (quoted || trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (!quoted && (c == '\n' || c == '\r')) {
      break;
    } else if (!quoted && c == separator) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  return !quoted;
}

struct CsvColumn {
  std::string_view rows;
  char separator = '\n';
  std::size_t index = 0;
};

std::optional<CsvColumn> find_csv_column(std::string_view text, const std::string& title) {
  std::optional<CsvColumn> best;
  std::size_t widest = 0;
  std::vector<std::string> cells;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::string_view rest = text;
    for (int row = 0; row < kRowsAboveTitles && !rest.empty() && take_csv_row(rest, separator, cells); ++row) {
      const auto found = std::ranges::find(cells, title, [](const std::string& cell) { return lower(trim(cell)); });
      if (found == cells.end() || cells.size() <= widest) continue;
      best = {.rows = rest, .separator = separator, .index = static_cast<std::size_t>(found - cells.begin())};
      widest = cells.size();
    }
  }
  return best;
}

}  // namespace

Result<> read_csv_column(std::string_view text, std::string_view column,
                         const std::function<void(std::string_view)>& each) {
  if (!is_text(text)) return fail("it is not UTF-8 text; save it as \"CSV UTF-8\"", Error::Kind::usage);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  auto found = column.empty() ? CsvColumn{.rows = text} : find_csv_column(text, lower(trim(column)));
  if (!found) return fail(fmt::format("none of its first rows has a column called {}", column), Error::Kind::usage);
  std::vector<std::string> cells;
  while (!found->rows.empty()) {
    const auto above = text.substr(0, text.size() - found->rows.size());
    if (!take_csv_row(found->rows, found->separator, cells)) {
      return fail(fmt::format("a quotation in line {} never ends", 1 + std::ranges::count(above, '\n')),
                  Error::Kind::usage);
    }
    if (found->index < cells.size() && !trim(cells[found->index]).empty()) each(trim(cells[found->index]));
  }
  return {};
}

std::string csv_cell(std::string_view text) {
  const bool formula = trim(text).find_first_of("=+-@") == 0;
  return fmt::format("\"{}{}\"", formula ? "'" : "", boost::replace_all_copy(std::string(text), "\"", "\"\""));
}

}  // namespace lazaret::format
