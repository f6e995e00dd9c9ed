#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"

namespace bench {

struct Item {
  std::string isbn;
  std::string title;
  std::int32_t days = 0;
};

/// The event of every workload. The Java peers have the same one.
struct Loan {
  std::int32_t id = 0;      ///< Its place in the order of writing.
  std::int32_t member = 0;  ///< The number in its key.
  std::int64_t sentAt = 0;  ///< Microseconds since the epoch.
  std::int64_t fine = 0;    ///< A handler rejects a negative one.
  bool flaky = false;       ///< A handler fails it once.
  std::string branch;
  std::vector<Item> items;
  std::optional<std::string> note;
};

inline constexpr std::size_t kSmallestLoan = 128;

/// The event of records that have no room for a `Loan`.
struct BriefLoan {
  std::int32_t id = 0;
  std::int32_t member = 0;
  std::int64_t fine = 0;
  static constexpr std::int64_t sentAt = 0;  // NOLINT(readability-identifier-naming): as in `Loan`.
  static constexpr bool flaky = false;       // NOLINT(readability-identifier-naming)
};

inline bool is_brief(const Arguments& arguments) {
  return std::cmp_less(arguments.number("bytes", "256"), kSmallestLoan);
}

inline std::int64_t epoch_micros() {
  using std::chrono::system_clock;
  return std::chrono::floor<std::chrono::microseconds>(system_clock::now()).time_since_epoch().count();
}

/// The trivial handler's work: it notes each record, to count the lost, the repeated and the out of order.
/// Calls for different keys may overlap.
class Tally {
 public:
  explicit Tally(const Arguments& arguments);

  /// Whether it is poison. That starts the clock too, since a topic may begin with nothing else.
  bool rejects(const auto& loan) {
    if (loan.fine < 0) start();
    return loan.fine < 0;
  }

  /// Whether this is the first sight of a flaky record.
  bool fails_once(const auto& loan) {
    if (!loan.flaky || states_.at(loan.id) != State::unseen) return false;
    states_[loan.id] = State::failed;
    ++failures_of_key_.at(loan.member);
    return true;
  }

  void handle(const auto& loan) {
    if (std::exchange(states_.at(loan.id), State::handled) == State::handled) {
      ++repeated_;
      return;
    }
    if (std::exchange(last_of_key_.at(loan.member), loan.id) > loan.id) ++out_of_order_;
    if (!delays_.empty()) delays_[loan.id] = static_cast<std::int32_t>(epoch_micros() - loan.sentAt);
    const auto handled = ++handled_;
    if (handled == 1) start();
    if (handled == healthy_) ended_ = Clock::now();
  }

  [[nodiscard]] bool complete() const { return handled_ == healthy_; }

  /// Whether nothing has been handled for so long that the rest counts as lost. For one thread only.
  [[nodiscard]] bool stalled();

  /// Prints the pass as a line of JSON. Call it once the consumer has closed, so that closing counts as CPU time.
  void report(const std::string& group) const;

 private:
  using Clock = std::chrono::steady_clock;
  enum class State : std::uint8_t { unseen, failed, handled };

  void start();

  std::int64_t healthy_;
  std::string delays_file_;
  std::vector<State> states_;
  std::vector<std::int32_t> last_of_key_;
  std::vector<std::uint8_t> failures_of_key_;
  std::vector<std::int32_t> delays_;
  std::atomic<std::int64_t> handled_ = 0;
  std::atomic<std::int64_t> repeated_ = 0;
  std::atomic<std::int64_t> out_of_order_ = 0;
  std::once_flag starting_;
  Clock::time_point started_;
  Clock::time_point ended_;
  std::clock_t cpu_at_start_ = 0;
  std::int64_t progress_ = 0;
  Clock::time_point progress_at_ = Clock::now();
};

/// Calls `pass` for each round with a group that has never been used.
template <class Pass>
void each_round(const Arguments& arguments, Pass pass) {
  for (std::int64_t round = 0; round < arguments.number("rounds", "1"); ++round) {
    const std::string group = arguments.text("group", "bench") + "-" + std::to_string(epoch_micros());
    Tally tally(arguments);
    pass(group, tally);
    tally.report(group);
    if (!tally.complete()) return;  // It has no speed, and each further round would wait as long.
  }
}

}  // namespace bench
