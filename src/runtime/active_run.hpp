#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <stop_token>
#include <vector>

#include "core/scheduler.hpp"
#include "lazaret/options.hpp"
#include "lazaret/run.hpp"

namespace lazaret::runtime {

class ActiveRun;  // NOLINT(*-virtual-class-destructor): it is final.

/// What the engine needs from its surroundings: threads and a clock, or a simulation of them.
class Workers {
 public:
  /// Has `Handler::start` called with the run, off the loop.
  virtual void submit(ActiveRun& run) = 0;

  /// Called by the run as it ends, on any thread.
  virtual void ended(ActiveRun& run) = 0;

  /// Appends the runs that have ended since the last call.
  virtual void collect(std::vector<ActiveRun*>& ended) = 0;

  /// On any thread.
  [[nodiscard]] virtual Time now() const = 0;

 protected:
  ~Workers() = default;
};

/// A run that the loop and one worker share. The worker claims records with one atomic step each, so the loop can close
/// the run at any moment and take back what was not claimed.
class ActiveRun final : public Run {
 public:
  struct Task {
    core::Delivery* delivery = nullptr;
    Verdict verdict{};
    std::uint32_t previous = core::Scheduler::kFirstOfLane;
    bool judged = false;    ///< The verdict stands. Otherwise the record was skipped or interrupted.
    bool released = false;  ///< Later records of its lane may run.
    bool passed = false;    ///< The loop has acted on a verdict that released the lane.
  };

  enum class Interrupt : std::uint8_t { deadline, leaving };

  ActiveRun(Workers& workers, const Options& options) : workers_(workers), options_(options) {}

  // The worker's side.
  const Record* next() override;
  void finish(Verdict verdict) override;
  void as_batch(const std::function<Verdict(const Record&)>& decode,
                const std::function<Verdict(std::size_t, std::size_t)>& call) override;
  Verdict caught() override;
  void end() override;

  // The loop's side.
  void reset();
  void add(const core::Scheduler::Taken& taken);
  [[nodiscard]] Task& task(std::uint32_t place) { return tasks_[place]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(tasks_.size()); }

  /// Stops further claims. Returns how many records were claimed; all but the last of them are the loop's again.
  std::uint32_t close() { return cursor_.fetch_or(kClosed, std::memory_order_acq_rel) & ~kClosed; }

  /// Changes whenever the handler begins a call. 0 before the first.
  [[nodiscard]] std::uint32_t progress() const {
    return (cursor_.load(std::memory_order_acquire) & ~kClosed) + batch_calls_.load(std::memory_order_relaxed);
  }

  /// Fires the stop token of the call that is under way. Close the run first.
  void interrupt(Interrupt why);

  /// Valid once there is progress.
  [[nodiscard]] Time started_at() const { return started_at_; }
  /// Valid once it has ended.
  [[nodiscard]] Duration took() const { return ended_at_ - started_at_; }

  /// What only the loop reads and writes.
  struct Notes {
    enum class Kind : std::uint8_t { ordinary, probe, trial };

    Kind kind = Kind::ordinary;
    std::uint32_t deaths = 0;     ///< For a trial: the record's count if it dies.
    std::uint32_t harvested = 0;  ///< Tasks before this have been dealt with,
    std::uint32_t kept = 0;       ///< and those from this on have been taken back.
    std::uint32_t progress = 0;
    Time progress_at{};
    std::optional<Time> interrupted_at{};  ///< For its deadline.
    std::size_t index = 0;                 ///< Among the engine's active runs.
  } notes;

 private:
  static constexpr std::uint32_t kClosed = 1U << 31U;

  /// After this many failures in a row the rest of the run goes back, so that the breaker has its say.
  static constexpr std::uint32_t kFailuresInARow = 4;

  [[nodiscard]] bool may_run(const Task& task) const {
    return task.previous == core::Scheduler::kFirstOfLane || tasks_[task.previous].released;
  }
  void prefetch() const;
  bool claim(std::uint32_t count);
  void judge(Task& task, Verdict verdict);
  void call_range(const std::vector<std::uint32_t>& places, std::size_t first, std::size_t count,
                  const std::function<Verdict(std::size_t, std::size_t)>& call);

  Workers& workers_;
  const Options& options_;
  std::vector<Task> tasks_;

  /// Addresses to prefetch, and never to read: the loop may have taken their records back.
  struct Ahead {
    const void* record;
    std::string_view value;
  };
  std::vector<Ahead> ahead_;

  alignas(64) std::atomic<std::uint32_t> cursor_ = 0;
  std::atomic<std::uint32_t> batch_calls_ = 0;
  std::uint32_t claimed_ = 0;
  std::uint32_t failures_in_a_row_ = 0;
  Time started_at_{};
  Time ended_at_{};

  std::mutex stop_mutex_;  ///< Guards replacing `stop_` between the calls of a batch.
  std::stop_source stop_;
  std::atomic<Interrupt> interrupt_ = Interrupt::deadline;
};

}  // namespace lazaret::runtime
