#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/settings.hpp"
#include "app/value.hpp"
#include "cli/table.hpp"

namespace lazaret::cli {

/// Data goes to standard output in the chosen format, and everything else to standard error.
/// A command prints one list or one object, so that its JSON is one document.
class Output {
 public:
  explicit Output(const app::Settings& settings);

  /// Begins a list, whose rows are printed as they come. A table shows only `columns`, if any are given; JSON shows
  /// all.
  void begin_list(std::vector<std::string> columns = {});

  template <class Struct>
  void row(const Struct& item) {
    write_row(app::to_value(item));
  }

  template <class Range>
  void list(const Range& items, std::vector<std::string> columns = {}) {
    begin_list(std::move(columns));
    for (const auto& item : items) row(item);
    end_list();
  }

  /// Without it, as after a failure, the JSON array stays open, so that no script takes a part for the whole.
  void end_list();

  /// As a table: a line for each field that has a value, with lists of structs as tables of their own.
  template <class Struct>
  void object(const Struct& item) {
    write_object(app::to_value(item));
  }

  [[nodiscard]] bool is_table() const { return format_ == Format::table; }

  /// A line for the person, on standard error.
  void note(std::string_view line);

  /// `lazaret WORDS...`, quoted for a shell and with this invocation's connection flags.
  [[nodiscard]] std::string command_line(const std::vector<std::string>& words) const;

  /// Suggests that command line.
  void hint(std::string_view what, const std::vector<std::string>& words);

  /// Says that this was a preview, and how to make the change.
  void preview_only();

  /// Makes the exit code 3.
  void found_problems() { problems_ = true; }
  [[nodiscard]] bool has_problems() const { return problems_; }

  /// Prints the rows that a table still holds.
  void flush();

 private:
  enum class Format : std::uint8_t { table, json, jsonl };

  void write_row(const app::Value& row);
  void write_object(const app::Value& object);

  Format format_ = Format::table;
  std::string connection_flags_;
  std::optional<Table> table_;
  std::size_t rows_ = 0;
  bool problems_ = false;
};

}  // namespace lazaret::cli
