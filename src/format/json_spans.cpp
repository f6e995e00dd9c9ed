#include "format/json_spans.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

#include "format/bytes.hpp"

namespace lazaret::format {
namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";

/// simdjson reads past the end of its input, so it works on a padded copy.
class Skimmer {
 public:
  bool open(std::string_view text) {
    text_ = text;
    copy_.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    copy_.assign(text);
    return parser_.iterate(copy_.data(), copy_.size(), copy_.capacity()).get(document_) == simdjson::SUCCESS;
  }

  bool members(std::vector<JsonChild>& children) {
    simdjson::ondemand::object object;
    if (document_.get_object().get(object) != simdjson::SUCCESS) return false;
    for (auto member : object) {
      std::string_view token;
      std::string_view name;
      std::string_view value;
      if (member.key_raw_json_token().get(token) != simdjson::SUCCESS ||
          member.unescaped_key(true).get(name) != simdjson::SUCCESS ||
          member.value().raw_json().get(value) != simdjson::SUCCESS) {
        return false;
      }
      value = original(value);
      children.push_back({.name = std::string(name), .whole = {original(token).begin(), value.end()}, .value = value});
    }
    return true;
  }

  bool elements(std::vector<JsonChild>& children) {
    simdjson::ondemand::array array;
    if (document_.get_array().get(array) != simdjson::SUCCESS) return false;
    for (auto element : array) {
      std::string_view value;
      if (element.raw_json().get(value) != simdjson::SUCCESS) return false;
      children.push_back({.name = std::to_string(children.size()), .whole = original(value), .value = original(value)});
    }
    return true;
  }

  bool string(std::string_view& content) { return document_.get_string(true).get(content) == simdjson::SUCCESS; }

 private:
  [[nodiscard]] std::string_view original(std::string_view part) const {
    return json_root(text_.substr(part.data() - copy_.data(), part.size()));
  }

  std::string_view text_;
  std::string copy_;
  simdjson::ondemand::parser parser_;
  simdjson::ondemand::document document_;
};

Skimmer& skimmer() {
  thread_local Skimmer instance;
  return instance;
}

}  // namespace

Result<> check_json(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  parser.number_as_string(true);
  const auto error = parser.parse(text.data(), text.size()).error();
  if (error == simdjson::SUCCESS) return {};
  const std::string_view message = simdjson::error_message(error);
  return fail(std::string(message.substr(message.find(' ') + 1)));  // Its first word is the error's code.
}

std::string_view json_root(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kJsonSpace)));
  return text.substr(0, text.find_last_not_of(kJsonSpace) + 1);
}

std::optional<std::vector<JsonChild>> json_children(std::string_view text) {
  text = json_root(text);
  if ((!text.starts_with('{') && !text.starts_with('[')) || !skimmer().open(text)) return std::nullopt;
  std::vector<JsonChild> children;
  if (!(text.starts_with('{') ? skimmer().members(children) : skimmer().elements(children))) return std::nullopt;
  return children;
}

Result<std::vector<std::string>> parse_pointer(std::string_view pointer) {
  const auto refuse = [&](std::string_view why) {
    return fail(fmt::format("{} is not a JSON pointer: {}", pointer, why), Error::Kind::usage);
  };
  if (!pointer.starts_with('/')) return refuse("it must begin with a slash, as in /order/id");
  std::vector<std::string> steps;
  for (std::size_t i = 0; i < pointer.size(); ++i) {
    if (pointer[i] == '/') {
      steps.emplace_back();
    } else if (pointer[i] != '~') {
      steps.back() += pointer[i];
    } else if (const auto escape = pointer.substr(i, 2); escape == "~0" || escape == "~1") {
      steps.back() += escape == "~0" ? '~' : '/';
      ++i;
    } else {
      return refuse("write ~0 for a tilde and ~1 for a slash");
    }
  }
  return steps;
}

std::string pointer_step(std::string_view name) {
  std::string step = "/";
  for (const char letter : name) step += letter == '~' ? "~0" : (letter == '/' ? "~1" : std::string(1, letter));
  return step;
}

std::optional<std::string_view> json_find(std::string_view text, std::span<const std::string> steps) {
  for (const auto& step : steps) {
    const auto children = json_children(text);
    if (!children) return std::nullopt;
    const auto found = std::ranges::find(children->rbegin(), children->rend(), step, &JsonChild::name);
    if (found == children->rend()) return std::nullopt;
    text = found->value;
  }
  return json_root(text);
}

std::string json_plain(std::string_view value) {
  std::string_view content;
  return std::string(value.starts_with('"') && skimmer().open(value) && skimmer().string(content) ? content : value);
}

}  // namespace lazaret::format
