#pragma once

#include "cases/case.hpp"
#include "format/mask.hpp"
#include "lazaret/error.hpp"

#include <functional>

namespace lazaret::cases {

/// One difference between two values. Both sides are spelled as JSON, or as `(null)`, `(empty)` and the like.
struct Difference {
  std::string id;
  Blob key;
  std::string path;  ///< A JSON pointer. Empty for the whole value.
  std::string before;
  std::string after;
};

struct ShownValue {
  std::string form;  ///< `null`, `empty`, `json`, `text`, `hex`, or `masked`.
  std::string text{};
};

/// How values are put before a person.
struct Display {
  enum class Form : std::uint8_t { automatic, json, text, hex };

  Form form = Form::automatic;
  format::Mask mask{};
  std::function<Result<std::string>(const std::string&)> decoder{};  ///< Turns a value into something readable.

  /// With fields to mask, a value that is not JSON is withheld, since nobody can tell where they are in it.
  [[nodiscard]] Result<ShownValue> show(const Blob& value) const;

  [[nodiscard]] Result<std::vector<Difference>> compare(const FullCase& item, const Blob& before,
                                                        const Blob& after) const;

  /// Hides the case's masked fields where its keys, its reason and its stack repeat them.
  void scrub(FullCase& item) const;
};

}  // namespace lazaret::cases
