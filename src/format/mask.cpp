#include "format/mask.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "core/try.hpp"
#include "format/json_spans.hpp"
#include "format/words.hpp"

namespace lazaret::format {
namespace {

/// Each level reads its part of the text again. What lies deeper is hidden whole.
constexpr std::size_t kDeepestMask = 32;

/// Hiding every `1` or `no` in a message would only garble it.
constexpr std::size_t kShortestScrubbed = 3;

void scrub_value(std::string& text, std::string_view value, std::size_t depth) {
  if (const auto children = depth < kDeepestMask ? json_children(value) : std::nullopt) {
    for (const JsonChild& child : *children) scrub_value(text, child.value, depth + 1);
  } else if (const auto plain = json_plain(value); plain.size() >= kShortestScrubbed && value != "null") {
    boost::replace_all(text, plain, kMasked);
  }
}

}  // namespace

Result<Mask> Mask::parse(std::span<const std::string> rules) {
  constexpr std::string_view kHeaderRule = "header:";
  Mask mask;
  for (const std::string& given : rules) {
    const std::string rule = lower(trim(given));
    if (rule.starts_with('/')) {
      LAZARET_ASSIGN(mask.pointers_.emplace_back(), parse_pointer(rule));
    } else if (rule.starts_with(kHeaderRule)) {
      mask.headers_.push_back(rule.substr(kHeaderRule.size()));
    } else {
      mask.names_.push_back(rule);
    }
  }
  return mask;
}

bool Mask::hides_header(std::string_view name) const { return std::ranges::count(headers_, lower(name)) > 0; }

void Mask::find_under(std::string_view value, std::vector<std::string>& path,
                      std::vector<std::string_view>& found) const {
  const auto is_here = [&](const std::vector<std::string>& pointer) {
    return std::ranges::equal(pointer, path,
                              [](const auto& step, const auto& name) { return step == "*" || step == name; });
  };
  for (const JsonChild& child : json_children(value).value_or(std::vector<JsonChild>{})) {
    path.push_back(lower(child.name));
    if (path.size() > kDeepestMask || std::ranges::count(names_, path.back()) > 0 ||
        std::ranges::any_of(pointers_, is_here)) {
      found.push_back(child.value);
    } else {
      find_under(child.value, path, found);
    }
    path.pop_back();
  }
}

std::vector<std::string_view> Mask::find(std::string_view json) const {
  std::vector<std::string_view> found;
  std::vector<std::string> path;
  if (has_fields()) find_under(json, path, found);
  return found;
}

std::string Mask::apply(std::string_view json) const {
  std::string masked;
  const char* from = json.begin();
  for (const std::string_view value : find(json)) {
    masked.append(from, value.begin()).append("\"").append(kMasked).append("\"");
    from = value.end();
  }
  return masked.append(from, json.end());
}

void Mask::scrub(std::string& text, std::string_view json) const {
  for (const std::string_view value : find(json)) scrub_value(text, value, 0);
}

}  // namespace lazaret::format
