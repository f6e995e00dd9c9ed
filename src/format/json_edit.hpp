#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"

namespace lazaret::format {

/// Sets or removes one part of a JSON text by splicing bytes, so that every other byte stays as it was.
class JsonEdit {
 public:
  /// `/pointer=JSON`. Missing objects on the way are created, and the step `-` appends to an array.
  [[nodiscard]] static Result<JsonEdit> set(std::string_view assignment);

  /// Removing what is not there changes nothing.
  [[nodiscard]] static Result<JsonEdit> remove(std::string_view pointer);

  /// The text must have passed `check_json`, and still does afterwards.
  [[nodiscard]] Result<> apply(std::string& text) const;

  /// Such as `set /amount`. It leaves the value out, which may be personal data.
  [[nodiscard]] std::string describe() const { return (value_ ? "set " : "remove ") + pointer_; }

 private:
  [[nodiscard]] Result<> insert(std::string& text, std::string_view parent, std::size_t step) const;

  std::string pointer_;
  std::vector<std::string> steps_;
  std::optional<std::string> value_;
};

}  // namespace lazaret::format
