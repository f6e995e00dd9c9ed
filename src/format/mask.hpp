#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"

namespace lazaret::format {

inline constexpr std::string_view kMasked = "***";

/// The parts of records that are not to be shown.
class Mask {
 public:
  /// A rule is a JSON pointer in which `*` is any step, `header:NAME`, or a field's name at any depth.
  /// Letter case does not count.
  [[nodiscard]] static Result<Mask> parse(std::span<const std::string> rules);

  [[nodiscard]] bool has_fields() const { return !pointers_.empty() || !names_.empty(); }
  [[nodiscard]] bool hides_header(std::string_view name) const;

  /// The values to hide, in order, as views into a text that has passed `check_json`.
  [[nodiscard]] std::vector<std::string_view> find(std::string_view json) const;

  /// The text with `"***"` for each of those.
  [[nodiscard]] std::string apply(std::string_view json) const;

  /// Hides those values in other text too, since an error's message often quotes the field that it is about.
  void scrub(std::string& text, std::string_view json) const;

 private:
  void find_under(std::string_view value, std::vector<std::string>& path, std::vector<std::string_view>& found) const;

  std::vector<std::vector<std::string>> pointers_;
  std::vector<std::string> names_;
  std::vector<std::string> headers_;
};

}  // namespace lazaret::format
