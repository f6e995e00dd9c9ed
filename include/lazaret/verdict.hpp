#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "lazaret/record.hpp"

namespace lazaret {

/// What kind of failure it was, which decides where the record goes next.
enum class FailureClass : std::uint8_t {
  transient,  ///< `retry()`, or a deadline: quick retries, then the delays.
  overload,   ///< `later()`: straight to the delays.
  data,       ///< `reject()`, or bytes that do not decode: quarantined at once.
  program,    ///< An uncaught exception: straight to the program delays.
  fatal,      ///< The handler's process died: the record is run alone, and quarantined if it keeps killing.
  down,       ///< The handler could not be reached, so it never saw the record: nothing is charged.
};

[[nodiscard]] std::string_view name(FailureClass failure_class);

struct Failure {
  FailureClass failure_class = FailureClass::transient;
  std::string reason{};
  std::string type{};   ///< The exception's type, or another short and stable name for the error.
  std::string stack{};  ///< A stack trace, where one is known.
  Duration after{};     ///< Do not try again sooner than this.
};

/// A handler's answer for one record. Make one with `done`, `retry`, `later` or `reject`.
class [[nodiscard]] Verdict {
 public:
  Verdict() = default;
  explicit Verdict(Failure failure) : failure_(std::make_unique<Failure>(std::move(failure))) {}

  /// Null when the record is done.
  [[nodiscard]] Failure* failure() const { return failure_.get(); }

 private:
  std::unique_ptr<Failure> failure_;
};

/// The record has had its effect.
inline Verdict done() { return {}; }

/// It may well work in a moment: a timeout, a deadlock, a dropped connection.
Verdict retry(std::string why);

/// It will not work for a while: a rate limit, or data that has not arrived yet. Waits at least `after`.
Verdict later(std::string why, Duration after = {});

/// It will never work as it is. The record is quarantined without a retry.
Verdict reject(std::string why);

}  // namespace lazaret
