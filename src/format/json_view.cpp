#include "format/json_view.hpp"

#include <map>

#include "format/json_spans.hpp"

namespace lazaret::format {
namespace {

/// Each level reads its part of the text again, so deeper parts are taken whole.
constexpr std::size_t kDeepestView = 32;

void append_pretty(std::string& out, std::string_view value, std::size_t depth) {
  const auto children = depth < kDeepestView ? json_children(value) : std::nullopt;
  if (!children || children->empty()) {
    out += value;
    return;
  }
  out += value.front();
  for (const JsonChild& child : *children) {
    out.append(&child == children->data() ? "\n" : ",\n").append(2 * (depth + 1), ' ');
    if (value.front() == '{') {
      const std::string_view name(child.whole.begin(), child.value.begin());
      out.append(name.substr(0, name.rfind('"') + 1)).append(": ");
    }
    append_pretty(out, child.value, depth + 1);
  }
  out.append("\n").append(2 * depth, ' ') += value.back();
}

void append_changes(std::vector<JsonChange>& changes, const std::string& pointer, std::string_view before,
                    std::string_view after, std::size_t depth) {
  if (before == after) return;
  const auto old_children =
      depth < kDeepestView && before.front() == after.front() ? json_children(before) : std::nullopt;
  const auto new_children = old_children ? json_children(after) : std::nullopt;
  if (!new_children) {
    changes.push_back({.pointer = pointer, .before = before, .after = after});
    return;
  }
  std::map<std::string_view, std::string_view> unmatched;
  for (const JsonChild& child : *old_children) unmatched[child.name] = child.value;
  for (const JsonChild& child : *new_children) {
    if (const auto old = unmatched.extract(child.name)) {
      append_changes(changes, pointer + pointer_step(child.name), old.mapped(), child.value, depth + 1);
    } else {
      changes.push_back({.pointer = pointer + pointer_step(child.name), .after = child.value});
    }
  }
  for (const auto& [name, value] : unmatched) {
    changes.push_back({.pointer = pointer + pointer_step(name), .before = value});
  }
}

}  // namespace

std::string json_pretty(std::string_view text) {
  std::string out;
  append_pretty(out, json_root(text), 0);
  return out;
}

std::vector<JsonChange> json_diff(std::string_view before, std::string_view after) {
  std::vector<JsonChange> changes;
  append_changes(changes, "", json_root(before), json_root(after), 0);
  return changes;
}

}  // namespace lazaret::format
