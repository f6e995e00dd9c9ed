#include "cli/output.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "app/command_line.hpp"
#include "app/text.hpp"
#include "cli/terminal.hpp"

namespace lazaret::cli {

Output::Output(const app::Settings& settings) : connection_flags_(app::connection_flags(settings)) {
  if (settings.text("output") == "json") format_ = Format::json;
  if (settings.text("output") == "jsonl") format_ = Format::jsonl;
}

void Output::begin_list(std::vector<std::string> columns) {
  rows_ = 0;
  if (is_table()) table_.emplace(std::move(columns));
  if (format_ == Format::json) print_data("[");
}

void Output::write_row(const app::Value& row) {
  std::string text;
  if (table_) {
    text = table_->add(row);
  } else {
    if (format_ == Format::json) text = rows_ == 0 ? "\n" : ",\n";
    app::append_json(text, row);
    if (format_ == Format::jsonl) text += '\n';
  }
  ++rows_;
  print_data(text);
}

void Output::end_list() {
  if (format_ == Format::json) print_data(rows_ == 0 ? "]\n" : "\n]\n");
  flush();
  table_.reset();
}

void Output::write_object(const app::Value& object) {
  if (is_table()) return print_data(describe(object));
  std::string text;
  app::append_json(text, object, format_ == Format::json);
  print_data(text + '\n');
}

void Output::flush() {
  if (table_) print_data(table_->flush());
  static_cast<void>(std::fflush(stdout));  // The program checks the stream's error flag before it exits.
}

void Output::note(std::string_view line) {
  flush();
  print_note(app::printable(line));
}

std::string Output::command_line(const std::vector<std::string>& words) const {
  return app::command_line(words) + connection_flags_;
}

void Output::hint(std::string_view what, const std::vector<std::string>& words) {
  note(fmt::format("{}:", what));
  note("  " + command_line(words));
}

void Output::preview_only() { note("Nothing was changed. To go ahead, add: --execute --reason TEXT"); }

}  // namespace lazaret::cli
