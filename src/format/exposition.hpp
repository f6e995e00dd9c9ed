#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lazaret::format {

/// Writes metrics in Prometheus's text format.
class Exposition {
 public:
  using Labels = std::vector<std::pair<std::string_view, std::string>>;

  static constexpr const char* kContentType = "text/plain; version=0.0.4; charset=utf-8";

  /// Begins the family `lazaret_NAME`. It is a counter if its name ends in `_total`, and otherwise a gauge.
  void family(std::string_view name, std::string_view help);

  /// Adds a sample to the latest family.
  template <class Number>
  void sample(const Labels& labels, Number value) {
    write(labels, static_cast<double>(value));
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void write(const Labels& labels, double value);

  std::string name_;
  std::string text_;
};

}  // namespace lazaret::format
