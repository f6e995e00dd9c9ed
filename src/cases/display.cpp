#include "cases/display.hpp"

#include <fmt/format.h>

#include "core/try.hpp"
#include "format/bytes.hpp"
#include "format/json_spans.hpp"
#include "format/json_view.hpp"

namespace lazaret::cases {
namespace {

constexpr std::size_t kLongestSide = 2000;
constexpr std::size_t kMostDifferences = 20;

/// Decoded, masked, and not yet laid out.
Result<ShownValue> readable(const Display& display, const Blob& value) {
  if (!value) return ShownValue{.form = "null"};
  if (value->empty()) return ShownValue{.form = "empty"};
  std::string text = *value;
  if (display.decoder) {
    LAZARET_ASSIGN(text, display.decoder(text));
  }
  if (format::check_json(text)) return ShownValue{.form = "json", .text = display.mask.apply(text)};
  if (display.mask.has_fields()) return ShownValue{.form = "masked"};
  return ShownValue{.form = format::is_text(text) ? "text" : "hex", .text = std::move(text)};
}

std::string side_text(std::optional<std::string_view> part) {
  if (!part) return "(absent)";
  std::string text(part->substr(0, kLongestSide));
  format::make_text(text);
  return part->size() > kLongestSide ? fmt::format("{}... ({} bytes)", text, part->size()) : text;
}

std::string whole_side(const ShownValue& value) {
  return value.text.empty() ? fmt::format("({})", value.form) : side_text(value.text);
}

}  // namespace

Result<ShownValue> Display::show(const Blob& value) const {
  LAZARET_ASSIGN(ShownValue shown, readable(*this, value));
  if (shown.text.empty()) return shown;
  if (form == Form::json && shown.form != "json") {
    return fail("the value is not JSON: " + format::check_json(shown.text).error().message);
  }
  if (form == Form::hex || (form == Form::automatic && shown.form == "hex")) {
    return ShownValue{.form = "hex", .text = format::hex_dump(shown.text)};
  }
  if (form == Form::text) {
    format::make_text(shown.text);
    shown.form = "text";
  }
  if (shown.form == "json") shown.text = format::json_pretty(shown.text);
  return shown;
}

Result<std::vector<Difference>> Display::compare(const FullCase& item, const Blob& before, const Blob& after) const {
  std::vector<Difference> differences;
  if (before == after) return differences;
  // A value is often fixed because it does not decode.
  const auto side = [&](const Blob& value) {
    return readable(*this, value).or_else([&](const Error&) { return readable({.mask = mask}, value); });
  };
  LAZARET_ASSIGN(const auto old_value, side(before));
  LAZARET_ASSIGN(const auto new_value, side(after));
  FullCase scrubbed = item;
  scrub(scrubbed);
  const auto add = [&](std::string path, std::string old_text, std::string new_text) {
    differences.push_back({.id = item.head.id,
                           .key = scrubbed.head.record_key,
                           .path = std::move(path),
                           .before = std::move(old_text),
                           .after = std::move(new_text)});
  };
  if (old_value.form != "json" || new_value.form != "json") {
    add("", whole_side(old_value), whole_side(new_value));
    return differences;
  }
  const auto changes = format::json_diff(old_value.text, new_value.text);
  for (const auto& change : std::span(changes).first(std::min(changes.size(), kMostDifferences))) {
    add(change.pointer, side_text(change.before), side_text(change.after));
  }
  if (changes.size() > kMostDifferences) add("...", "", fmt::format("({} more)", changes.size() - kMostDifferences));
  if (changes.empty())
    add("", "", mask.has_fields() ? "(only masked fields or spacing differ)" : "(only spacing or order differs)");
  return differences;
}

void Display::scrub(FullCase& item) const {
  if (!mask.has_fields()) return;
  for (const Blob* value : {&item.body.value, &item.latest.value}) {
    if (!*value || !format::check_json(**value)) continue;
    mask.scrub(item.head.reason, **value);
    mask.scrub(item.body.stack, **value);
    if (item.head.record_key) mask.scrub(*item.head.record_key, **value);
    if (item.head.business_key) mask.scrub(*item.head.business_key, **value);
  }
}

}  // namespace lazaret::cases
