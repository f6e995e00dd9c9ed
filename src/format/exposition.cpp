#include "format/exposition.hpp"

#include <fmt/format.h>

#include "format/bytes.hpp"

namespace lazaret::format {

void Exposition::family(std::string_view name, std::string_view help) {
  name_ = fmt::format("lazaret_{}", name);
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, name.ends_with("_total") ? "counter" : "gauge");
}

void Exposition::write(const Labels& labels, double value) {
  text_ += name_;
  char before = '{';
  for (auto [name, text] : labels) {
    fmt::format_to(std::back_inserter(text_), "{}{}=\"", std::exchange(before, ','), name);
    make_text(text);  // One byte that is not UTF-8 would fail the whole scrape.
    for (const char letter : text) {
      if (letter == '\\' || letter == '"' || letter == '\n') text_ += '\\';
      text_ += letter == '\n' ? 'n' : letter;
    }
    text_ += '"';
  }
  fmt::format_to(std::back_inserter(text_), "{} {}\n", labels.empty() ? "" : "}", value);
}

}  // namespace lazaret::format
