#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "app/value.hpp"

namespace lazaret::cli {

/// Aligns objects as rows. The first rows set the widths, so a long list needs no more memory than a short one.
class Table {
 public:
  /// With no names, the columns are the first row's fields.
  explicit Table(std::vector<std::string> names = {}) : names_(std::move(names)) {}

  /// Both return the lines that are ready.
  [[nodiscard]] std::string add(const app::Value& row);
  [[nodiscard]] std::string flush();

 private:
  struct Column {
    std::size_t width = 0;
    bool numeric = false;
  };
  using Cells = std::vector<std::string>;

  void begin(const app::Object& first);
  void hold(Cells cells);

  std::vector<std::string> names_;
  std::vector<Column> columns_;
  std::vector<Cells> held_;
};

/// An object as `name: value` lines.
[[nodiscard]] std::string describe(const app::Value& object);

}  // namespace lazaret::cli
