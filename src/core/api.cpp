// The few functions that the public value types declare.

#include <ranges>

#include "lazaret/handler.hpp"
#include "lazaret/verdict.hpp"

namespace lazaret {

std::optional<std::string> Record::header(std::string_view name) const {
  auto all = headers();
  for (auto& header : all | std::views::reverse) {
    if (header.name == name) return std::move(header.value);
  }
  return std::nullopt;
}

Message Record::message() const {
  return {.key = std::optional<std::string>(key), .value = std::optional<std::string>(value), .headers = headers()};
}

std::string_view name(FailureClass failure_class) {
  switch (failure_class) {
    case FailureClass::transient: return "transient";
    case FailureClass::overload: return "overload";
    case FailureClass::data: return "data";
    case FailureClass::program: return "program";
    case FailureClass::fatal: return "fatal";
    case FailureClass::down: return "down";
  }
  std::unreachable();
}

Verdict retry(std::string why) { return Verdict({.failure_class = FailureClass::transient, .reason = std::move(why)}); }

Verdict later(std::string why, Duration after) {
  return Verdict({.failure_class = FailureClass::overload, .reason = std::move(why), .after = after});
}

Verdict reject(std::string why) { return Verdict({.failure_class = FailureClass::data, .reason = std::move(why)}); }

std::shared_ptr<Verdict> detail::pending_verdict(Run& run) {
  struct Pending {
    explicit Pending(Run& owner) : run(owner) {}
    Pending(const Pending&) = delete;
    Pending& operator=(const Pending&) = delete;
    ~Pending() {
      run.finish(std::move(verdict));
      run.end();
    }

    Run& run;
    Verdict verdict{{.failure_class = FailureClass::program, .reason = "the handler dropped its completion"}};
  };
  auto pending = std::make_shared<Pending>(run);
  return {pending, &pending->verdict};
}

}  // namespace lazaret
