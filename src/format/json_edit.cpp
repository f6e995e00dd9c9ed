#include "format/json_edit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/try.hpp"
#include "format/bytes.hpp"
#include "format/json_spans.hpp"

namespace lazaret::format {
namespace {

void splice(std::string& text, const char* begin, const char* end, std::string_view replacement) {
  text.replace(begin - text.data(), end - begin, replacement);
}

std::string member_prefix(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) {
    const bool plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
    quoted += plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
  }
  return quoted + "\":";
}

/// Takes a comma with it: the one after it, or for the last child the one before.
void remove_child(std::string& text, const std::vector<JsonChild>& children, std::size_t index) {
  const char* begin = children[index].whole.begin();
  const char* end = children[index].whole.end();
  if (index + 1 < children.size()) {
    end = children[index + 1].whole.begin();
  } else if (index > 0) {
    begin = children[index - 1].whole.end();
  }
  splice(text, begin, end, "");
}

}  // namespace

Result<JsonEdit> JsonEdit::set(std::string_view assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    return fail(fmt::format("{} must be /pointer=JSON, as in /amount=19.90", assignment), Error::Kind::usage);
  }
  LAZARET_ASSIGN(JsonEdit edit, remove(assignment.substr(0, equals)));
  edit.value_ = json_root(assignment.substr(equals + 1));
  if (!check_json(*edit.value_)) {
    return fail(
        fmt::format("what follows {0}= is not JSON. Text needs its quotes, as in '{0}=\"{1}\"'; null is {0}=null",
                    edit.pointer_, *edit.value_),
        Error::Kind::usage);
  }
  return edit;
}

Result<JsonEdit> JsonEdit::remove(std::string_view pointer) {
  if (!is_text(pointer)) return fail("a JSON pointer must be UTF-8", Error::Kind::usage);
  JsonEdit edit;
  edit.pointer_ = pointer;
  LAZARET_ASSIGN(edit.steps_, parse_pointer(pointer));
  return edit;
}

Result<> JsonEdit::apply(std::string& text) const {
  std::string_view at = json_root(text);
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    const auto children = json_children(at).value_or(std::vector<JsonChild>{});
    const auto found = std::ranges::find(children.rbegin(), children.rend(), steps_[step], &JsonChild::name);
    if (found == children.rend()) return value_ ? insert(text, at, step) : Result<>{};
    if (std::ranges::count(children, steps_[step], &JsonChild::name) > 1) {
      return fail(fmt::format("cannot {}: the name {} is there twice, and decoders differ on which counts", describe(),
                              steps_[step]));
    }
    if (!value_ && step + 1 == steps_.size()) {
      remove_child(text, children, &*found - children.data());
      return {};
    }
    at = found->value;
  }
  splice(text, at.begin(), at.end(), *value_);
  return {};
}

Result<> JsonEdit::insert(std::string& text, std::string_view parent, std::size_t step) const {
  const auto children = json_children(parent);
  if (!children)
    return fail(fmt::format("cannot {}: what should hold {} is not an object or an array", describe(), steps_[step]));
  const bool in_array = parent.starts_with('[');
  if (in_array && steps_[step] != "-" && steps_[step] != std::to_string(children->size())) {
    return fail(fmt::format("cannot {}: the array has no element {}", describe(), steps_[step]));
  }
  std::string added = *value_;
  for (std::size_t i = steps_.size() - 1; i > step; --i) {
    added = steps_[i] == "-" ? "[" + added + "]" : "{" + member_prefix(steps_[i]) + added + "}";
  }
  if (!in_array) added.insert(0, member_prefix(steps_[step]));
  const char* at = children->empty() ? parent.begin() + 1 : children->back().whole.end();
  splice(text, at, at, children->empty() ? added : "," + added);
  return {};
}

}  // namespace lazaret::format
