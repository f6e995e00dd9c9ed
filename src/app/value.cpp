#include "app/value.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "app/text.hpp"
#include "app/units.hpp"

namespace lazaret::app {
namespace {

struct JsonWriter {
  std::string* out;
  bool indented;
  std::size_t depth = 0;

  void operator()(std::monostate /*null*/) const { *out += "null"; }
  void operator()(bool truth) const { *out += truth ? "true" : "false"; }
  void operator()(std::int64_t whole) const { *out += fmt::format_int(whole).c_str(); }
  void operator()(double real) const { *out += std::isfinite(real) ? fmt::to_string(real) : "null"; }
  void operator()(const std::string& text) const { append_json_string(*out, text); }
  void operator()(Time time) const { append_json_string(*out, format_time(time, true)); }
  void operator()(Duration duration) const { (*this)(std::chrono::duration<double>(duration).count()); }
  void operator()(const List& list) { enclose('[', list, ']'); }
  void operator()(const Object& object) { enclose('{', object, '}'); }

  void write(const Value& value) { std::visit(*this, value.data); }

  void write(const Field& field) {
    append_json_string(*out, field.name);
    *out += indented ? ": " : ":";
    write(field.value);
  }

  template <class Items>
  void enclose(char open, const Items& items, char close) {
    *out += open;
    ++depth;
    for (const auto& item : items) {
      if (&item != items.data()) *out += ',';
      break_line();
      write(item);
    }
    --depth;
    if (!items.empty()) break_line();
    *out += close;
  }

  void break_line() const {
    if (indented) out->append("\n").append(2 * depth, ' ');
  }
};

}  // namespace

void append_json(std::string& out, const Value& value, bool indented) {
  JsonWriter{.out = &out, .indented = indented}.write(value);
}

}  // namespace lazaret::app
