#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lazaret/handler.hpp"
#include "lazaret/options.hpp"
#include "lazaret/status.hpp"

// Runs a handler under the real engine, against a model of Kafka, in simulated time: an hour of delays takes
// milliseconds, and the same seed gives the same run. Link `lazaret::testing`.

namespace lazaret::testing {

/// What goes wrong at random. A chance is from 0 to 1; an interval is a mean, and 0 is never.
struct Faults {
  double kill = 0;              ///< The process is killed at a write, a commit or a handler's call.
  double failed_write = 0;      ///< Half of these are stored all the same.
  double failed_commit = 0;     ///< Likewise.
  double stalled_read = 0;      ///< Reading the retry log stalls for longer than its tombstones are kept.
  Duration restart_interval{};  ///< A consumer stops cleanly and comes back.
  Duration freeze_interval{};   ///< A consumer freezes, often for longer than its session.
  Duration compaction_interval{};
  Duration clock_error{};  ///< Each process's clock is off by up to this, either way.
};

struct Setup {
  std::uint64_t seed = 1;
  std::int32_t partitions = 1;  ///< Of each topic.
  std::size_t consumers = 1;    ///< Each is restarted when it dies.
  Faults faults{};
  std::size_t max_record_bytes = std::size_t{1} << 20U;  ///< Of the retry log and the quarantine topic.

  bool log_commits = false;  ///< To `Options::log`, with their metadata.

  /// Breaks one of the retry log's six rules, to show that a checker notices.
  std::optional<int> break_rule{};
};

/// What happened, in the terms that the promises are stated in.
struct Trace {
  struct Call {
    Time start{};
    Time end{};
    std::uint32_t attempt = 1;
    bool succeeded = false;
    bool intact = true;     ///< The handler saw the bytes that were produced.
    std::size_t order = 0;  ///< Among all calls.
  };

  struct Quarantined {
    Time at{};
    Message message{};
    Failure failure{};
    std::uint32_t attempts = 0;
    std::string why{};
  };

  struct Item {
    std::string topic{};
    std::int32_t partition = 0;
    std::int64_t offset = 0;
    Message message{};
    Time produced_at{};
    bool healthy = false;  ///< The test says that it must not be quarantined.
    bool redriven = false;

    std::vector<Call> calls{};
    std::optional<Quarantined> quarantined{};
    bool waiting = false;
    std::optional<Time> kept_at{};       ///< When it was first handled, or stored in a topic of ours.
    std::optional<Time> committed_at{};  ///< When the group's commit first passed it.
    bool condemned = false;              ///< A quarantine write was at least attempted.
    bool contested = false;              ///< A process that no longer owned it ran it or wrote about it.
    bool oversized = false;              ///< The retry log refused it for its size.

    [[nodiscard]] bool handled() const;
  };

  struct Interval {
    Time from{};
    Time to{};
  };

  std::deque<Item> items{};
  std::vector<Time> unclean{};      ///< Kills, lost memberships, and handovers whose writes or commits were refused.
  std::vector<Interval> excused{};  ///< Faults, rebalances and open breakers, during which anything may be delayed.
  std::size_t peak_bytes = 0;       ///< Of records in one process's memory, beyond one fetch.
  Duration clock_skew{};            ///< How far two processes' clocks may disagree.
  Time end{};
};

struct Violation {
  std::string promise;  ///< Its name, such as `no-loss`.
  std::string what;
};

/// Holds a trace against every promise.
[[nodiscard]] std::vector<Violation> check(const Trace& trace, const Options& options);

class Simulation {
 public:
  /// `brokers` and `properties` are not used; `group` and `topics` may be left out.
  /// All consumers share the handler, which is called on the thread that calls `run_for` or `settle`.
  Simulation(Options options, std::unique_ptr<Handler> handler, Setup setup = {});
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  struct Placement {
    bool healthy = false;  ///< See `Trace::Item`.
    std::size_t topic = 0;
    std::optional<std::int32_t> partition{};  ///< By default, from the key.
    std::int64_t gap = 0;                     ///< Offsets left out before it, as by compaction.
  };

  /// Returns the record's index in `Trace::items`.
  std::size_t produce(Message message, Placement placement);
  std::size_t produce(Message message) { return produce(std::move(message), Placement{}); }

  /// Sends a quarantined record to the group again, as a new item.
  std::size_t redrive(std::size_t item, Message fixed);

  void run_for(Duration duration);

  /// Ends the random faults but for compaction, and runs until every record is handled or quarantined, and committed.
  /// Returns false if `at_most` was not enough.
  bool settle(Duration at_most = std::chrono::hours(48));

  // Faults of your own choosing.
  void kill(std::size_t consumer);
  void restart(std::size_t consumer);  ///< Cleanly.
  void refuse_writes(Duration duration);
  void refuse_commits(Duration duration);

  // For the handler, about the call that it is in.
  void spend(Duration duration);  ///< The call takes this long, unless its stop token fires first.
  void hang();                    ///< It never returns, and ignores its stop token.
  void crash();                   ///< It kills its process.

  [[nodiscard]] Time now() const;
  [[nodiscard]] const Trace& trace();
  [[nodiscard]] std::vector<Violation> violations();
  [[nodiscard]] std::int64_t committed(std::int32_t partition = 0, std::size_t topic = 0) const;
  [[nodiscard]] Status status(std::size_t consumer = 0) const;  ///< Empty while it is down.
  [[nodiscard]] std::size_t deaths() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lazaret::testing
