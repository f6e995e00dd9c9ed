#pragma once

#include <random>
#include <string>
#include <string_view>

namespace lazaret::test_support {

/// The text after a few random edits, some of which insert a letter that the parser cares about.
inline std::string mutated(std::string text, std::string_view letters, std::mt19937& random) {
  for (auto edits = 1 + (random() % 4); edits > 0; --edits) {
    const auto at = random() % (text.size() + 1);
    switch (random() % 5) {
      case 0: text.erase(at, random() % 8); break;
      case 1: text.insert(at, 1, letters[random() % letters.size()]); break;
      case 2: text.replace(at, 1, 1, static_cast<char>(random())); break;
      case 3: text.insert(at, text.substr(random() % (text.size() + 1), random() % 16)); break;
      default: text.resize(std::max<std::size_t>(at, text.size() * 3 / 4));
    }
  }
  return text;
}

}  // namespace lazaret::test_support
