#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "lazaret/verdict.hpp"

// The one form of handler that the engine knows. The forms in handler.hpp are adapters over it; implement it yourself
// only to put a handler on an event loop of your own.

namespace lazaret {

/// A few records that are handled one after another. Any thread may use it, but only one at a time.
class Run {
 public:
  /// The next record, or null when no more are to be started. Each needs `finish` before the next call.
  virtual const Record* next() = 0;
  virtual void finish(Verdict verdict) = 0;

  /// Instead of `next` and `finish`: handles the run as a batch. `decode` is called once for each record, in order, and
  /// those that it accepts are numbered from 0. `call` gets a range of those numbers; a range that fails is halved.
  virtual void as_batch(const std::function<Verdict(const Record&)>& decode,
                        const std::function<Verdict(std::size_t first, std::size_t count)>& call) = 0;

  /// The verdict for the exception being caught, by the consumer's rules.
  virtual Verdict caught() = 0;

  /// Gives the run back. Call it exactly once, last.
  virtual void end() = 0;

 protected:
  ~Run() = default;
};

class Handler {
 public:
  struct Traits {
    /// Whether `start` keeps its thread until the run ends. If not, one thread starts every run.
    bool blocking = true;
    /// Whether a record that kills the handler kills this process, so that commits must carry crash marks.
    bool in_process = true;
    /// Whether a run should be as long as `max_run` allows, instead of a fraction of a millisecond.
    bool batching = false;
    std::size_t max_run = 1024;
    /// What the value is decoded into. It is written into the quarantine record.
    std::string decoder{};
  };

  virtual ~Handler() = default;

  [[nodiscard]] virtual Traits traits() const = 0;

  /// Handles the run, now or later. Must not throw. No more than `Options::concurrency` runs are unended at once.
  virtual void start(Run& run) = 0;
};

}  // namespace lazaret
