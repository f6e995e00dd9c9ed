#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "handlers/delivery.hpp"
#include "lazaret/verdict.hpp"

// The bytes of docs/child-protocol.md.

namespace lazaret::handlers {

inline constexpr std::string_view kReadyMark = "lazaret-ready";
inline constexpr std::string_view kProtocolVersion = "1";

/// Replaces `out` with the line of JSON that goes before a record's value.
void write_request_line(std::string& out, std::string_view tag, const Subscription& subscription, const Record& record);

/// The verdict in what follows a reply's tag. Nothing if it does not begin with a known word.
[[nodiscard]] std::optional<Verdict> parse_answer(std::string_view answer);

/// Picks the awaited line out of whatever else a child prints.
class OutputScanner {
 public:
  using Stray = std::function<void(std::string_view line)>;

  explicit OutputScanner(Stray stray) : stray_(std::move(stray)) {}

  /// From now on, looks for `mark` and a space, anywhere in a line: a stray print need not end with a newline.
  void await(std::string_view mark);

  /// The rest of the awaited line, once that is whole.
  [[nodiscard]] std::optional<std::string> feed(std::string_view bytes);

  /// Passes on an unfinished line.
  void flush();

 private:
  void report(std::string_view line) const;

  Stray stray_;
  std::string mark_;
  std::string line_;
};

}  // namespace lazaret::handlers
