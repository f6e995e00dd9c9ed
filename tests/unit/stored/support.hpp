#pragma once

#include <random>
#include <string>

#include "format/envelope.hpp"

namespace lazaret {

/// Seeded messages, with everything that a format could confuse: nulls, empties, repeats, our own names, any byte.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string bytes(std::size_t at_most) {
    std::string text(below(at_most + 1), '\0');
    for (char& c : text) c = below(2) == 0 ? ":-/ 019"[below(7)] : static_cast<char>(below(256));
    return text;
  }

  std::optional<std::string> maybe(std::size_t at_most) {
    if (below(4) == 0) return std::nullopt;
    return bytes(below(4) == 0 ? 0 : at_most);
  }

  Message message() {
    const std::vector<std::string> names{"a",
                                         "a",
                                         "",
                                         "reason",
                                         "original-offset",
                                         "lazaret-envelope",
                                         "lazaret-part",
                                         "lazaret-source-headers",
                                         "lazaret-attempts",
                                         "lazaret-key",
                                         "lazaret-log"};
    Message made{.key = maybe(8), .value = maybe(300)};
    for (auto count = below(6); count > 0; --count) made.headers.push_back({names[below(names.size())], maybe(6)});
    return made;
  }

  /// Damages a stored record in one way.
  void damage(Message& stored) {
    if (stored.headers.empty()) return;
    const auto header = stored.headers.begin() + static_cast<std::ptrdiff_t>(below(stored.headers.size()));
    switch (below(6)) {
      case 0: stored.headers.erase(header); break;
      case 1: header->value = maybe(24); break;
      case 2: header->value = std::to_string(static_cast<std::int64_t>(random_())); break;
      case 3: std::swap(*header, stored.headers.back()); break;
      case 4: stored.key = maybe(12); break;
      default: stored.value = maybe(40);
    }
  }

 private:
  std::mt19937_64 random_;
};

inline format::Envelope sample_envelope(Message message) {
  using std::chrono::milliseconds;
  return {
      .message = std::move(message),
      .origin =
          {.topic = "loans", .partition = 3, .offset = 42, .timestamp = Time(milliseconds(1000)), .topic_id = "T1"},
      .group = "libraryd",
      .history = {.attempts = 7,
                  .waits = 4,
                  .deaths = 1,
                  .first_failure = Time(milliseconds(2000)),
                  .last_failure = Time(milliseconds(3000)),
                  .failure = {.failure_class = FailureClass::program, .reason = "why", .type = "Bug", .stack = "at x"}},
      .decoder = "Loan",
      .why = "reached max-attempts",
      .person = "oncall",
      .written_at = Time(milliseconds(4000))};
}

}  // namespace lazaret
