// Holds a real run against the simulator's checkers. referee.py writes the input; each violation is a line of output.

#include <iostream>

#include "lazaret/testing.hpp"

namespace {

using lazaret::testing::Trace;

template <class T>
T next() {
  T value{};
  std::cin >> value;
  return value;
}

lazaret::Time next_time() { return lazaret::Time(std::chrono::milliseconds(next<std::int64_t>())); }

Trace::Item next_item(lazaret::Time end) {
  return {.topic = "source",
          .partition = next<std::int32_t>(),
          .offset = next<std::int64_t>(),
          .message = {.key = next<std::string>()},
          .produced_at = next_time(),
          .healthy = next<bool>(),
          .committed_at = end,
          .contested = next<bool>()};
}

void add_call(Trace::Item& item) {
  const lazaret::Time at = next_time();
  item.calls.push_back({.start = at,
                        .end = at,
                        .attempt = next<std::uint32_t>(),
                        .succeeded = next<bool>(),
                        .order = next<std::size_t>()});
  if (item.calls.back().succeeded && !item.kept_at) item.kept_at = at;
}

void add_quarantine(Trace::Item& item) {
  using lazaret::FailureClass;
  item.quarantined = {.at = next_time(),
                      .message = {.key = next<std::string>()},
                      .failure = {.failure_class = next<bool>() ? FailureClass::fatal : FailureClass::program}};
  item.condemned = true;
  item.kept_at = item.kept_at.value_or(item.quarantined->at);
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  Trace trace{.end = next_time()};
  trace.excused.push_back({.to = trace.end});  // Some fault is under way all through a storm.
  for (std::string kind; std::cin >> kind;) {
    if (kind == "unclean") trace.unclean.push_back(next_time());
    if (kind == "item") trace.items.push_back(next_item(trace.end));
    if (kind == "call") add_call(trace.items.back());
    if (kind == "quarantined") add_quarantine(trace.items.back());
  }
  for (const auto& [promise, what] : lazaret::testing::check(trace, {})) std::cout << promise << ": " << what << '\n';
  return std::cin.eof() ? 0 : 1;
}
