#include "cli/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cctype>
#include <ranges>

#include "app/text.hpp"
#include "app/units.hpp"

namespace lazaret::cli {
namespace {

constexpr std::size_t kRowsHeld = 1000;
constexpr std::size_t kWidestCell = 60;
constexpr std::size_t kWidestLastCell = 160;

struct CellText {
  std::string operator()(std::monostate /*null*/) const { return "-"; }
  std::string operator()(bool truth) const { return truth ? "yes" : "no"; }
  std::string operator()(std::int64_t whole) const { return std::to_string(whole); }
  std::string operator()(double real) const { return fmt::format("{:.7g}", real); }
  std::string operator()(const std::string& text) const { return text.empty() ? "-" : app::printable(text); }
  std::string operator()(Time time) const { return app::format_time(time); }
  std::string operator()(Duration duration) const { return app::format_duration(duration); }

  std::string operator()(const app::List& list) const {
    std::string text;
    for (const auto& item : list) text += (text.empty() ? "" : ", ") + std::visit(*this, item.data);
    return text.empty() ? "-" : text;
  }

  std::string operator()(const app::Object& object) const {
    std::string text;
    for (const auto& [name, value] : object) {
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", app::printable(name), std::visit(*this, value.data));
    }
    return text.empty() ? "-" : text;
  }
};

/// A RocketMQ queue's name stands in for its number, which is for programs.
const app::Value& shown_of(const app::Object& fields, const app::Field& field) {
  if (field.name != "partition") return field.value;
  const auto queue = std::ranges::find(fields, "queue", &app::Field::name);
  const auto* name = queue != fields.end() ? std::get_if<std::string>(&queue->value.data) : nullptr;
  return name != nullptr && !name->empty() ? queue->value : field.value;
}

std::string indent_lines(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string out;
  for (const auto line : std::views::split(text, '\n')) out += fmt::format("  {}\n", std::string_view(line));
  return out;
}

/// The lines of a value that does not fit beside its name, or nothing if it does.
std::string block_of(const app::Value& value) {
  if (std::holds_alternative<app::Object>(value.data)) return describe(value);
  std::string block;
  if (const auto* text = std::get_if<std::string>(&value.data); text != nullptr && text->contains('\n')) {
    for (const auto range : std::views::split(*text, '\n')) {
      const std::string_view line(range);
      const auto tabs = std::min(line.find_first_not_of('\t'), line.size());  // Java's stack traces begin with them.
      block += std::string(2 * tabs, ' ') + app::printable(line.substr(tabs)) + '\n';
    }
    if (text->ends_with('\n')) block.pop_back();
  }
  const auto* list = std::get_if<app::List>(&value.data);
  if (list != nullptr && !list->empty() && std::holds_alternative<app::Object>(list->front().data)) {
    Table table;
    for (const auto& row : *list) block += table.add(row);
    block += table.flush();
  }
  return block;
}

}  // namespace

std::string describe(const app::Value& object) {
  const auto& fields = std::get<app::Object>(object.data);
  std::size_t widest = 0;
  for (const auto& field : fields) widest = std::max(widest, app::width(app::printable(field.name)));
  std::string out;
  for (const auto& field : fields) {
    if (field.name == "queue") continue;
    const app::Value& value = shown_of(fields, field);
    auto label = app::printable(field.name);
    std::ranges::replace(label, '_', ' ');
    if (const auto block = block_of(value); !block.empty()) {
      out += fmt::format("{}:\n{}", label, indent_lines(block));
    } else if (const auto text = std::visit(CellText{}, value.data); text != "-") {
      out += fmt::format("{}:{:{}}{}\n", label, "", widest - app::width(label) + 2, text);
    }
  }
  return out;
}

void Table::begin(const app::Object& first) {
  if (names_.empty()) {
    for (const auto& field : first) names_.push_back(field.name);
    std::erase(names_, "queue");
  }
  columns_.resize(names_.size());
  Cells titles = names_;
  for (char& letter : titles | std::views::join) letter = letter == '_' ? '-' : static_cast<char>(std::toupper(letter));
  hold(std::move(titles));
}

void Table::hold(Cells cells) {
  for (auto [column, cell] : std::views::zip(columns_, cells)) column.width = std::max(column.width, app::width(cell));
  held_.push_back(std::move(cells));
}

std::string Table::add(const app::Value& row) {
  const auto& fields = std::get<app::Object>(row.data);
  if (columns_.empty()) begin(fields);
  Cells cells;
  for (auto [name, column] : std::views::zip(names_, columns_)) {
    const auto field = std::ranges::find(fields, name, &app::Field::name);
    assert(field != fields.end());
    const auto& data = shown_of(fields, *field).data;
    column.numeric |= std::holds_alternative<std::int64_t>(data) || std::holds_alternative<double>(data);
    cells.push_back(app::clip(std::visit(CellText{}, data), &name == &names_.back() ? kWidestLastCell : kWidestCell));
  }
  hold(std::move(cells));
  return held_.size() >= kRowsHeld ? flush() : "";
}

std::string Table::flush() {
  std::string out;
  for (const auto& cells : held_) {
    for (const auto [column, cell] : std::views::zip(columns_, cells)) {
      const auto padding = column.width - app::width(cell);
      const bool last = &cell == &cells.back();
      if (column.numeric) out.append(padding, ' ');
      out += cell;
      if (!last) out.append((column.numeric ? 0 : padding) + 2, ' ');
    }
    out += '\n';
  }
  held_.clear();
  return out;
}

}  // namespace lazaret::cli
