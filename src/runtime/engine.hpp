#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "broker/source.hpp"
#include "core/scheduler.hpp"
#include "runtime/active_run.hpp"
#include "runtime/judge.hpp"

namespace lazaret::runtime {

/// The loop's body. Events and the time go in through `step`; runs and fates come out through the two ports.
/// It has no thread and no clock of its own, so the simulator runs it unchanged.
class Engine final : private broker::Borrower {
 public:
  Engine(const Options& options, Handler::Traits traits, broker::Source& source, Workers& workers,
         core::Notices& notices, std::uint64_t seed);

  /// Does all that can be done now. Returns when to call it again, unless a worker or the broker wakes it sooner.
  Time step(Time now);

  void stop();

  /// Whether the source has handed everything over. Calls that ignored their stop token may still be running.
  [[nodiscard]] bool stopped() const { return source_.stopped(); }
  [[nodiscard]] bool calls_running() const { return !active_.empty(); }

  /// Why the process has to exit now, if it has to: a call will not return, and there is no other way to end it.
  [[nodiscard]] const std::optional<std::string>& must_exit() const { return must_exit_; }

  [[nodiscard]] Flow flow() const override { return judge_.breaker.flow(); }
  [[nodiscard]] Status status() const;

 private:
  // Borrower
  [[nodiscard]] std::size_t appetite() const override;
  std::optional<Time> delay_retry(std::uint32_t waits) override;
  void lend_fresh(core::Delivery& delivery) override { scheduler_.add_fresh(delivery); }
  void lend_retry(core::Delivery& delivery) override { scheduler_.add_retry(delivery); }
  void on_arriving() override { judge_.evidence.forget_successes(); }
  void on_leaving() override;

  // dispatch.cpp
  void dispatch();
  bool dispatch_trial();
  void fill(ActiveRun& run, std::size_t limit);
  void fill_probe(ActiveRun& run);
  bool admit(const core::Scheduler::Taken& taken);
  [[nodiscard]] std::size_t run_length() const;
  ActiveRun& spare_run();
  void submit(ActiveRun& run);

  // engine.cpp
  void collect();
  void harvest(ActiveRun& run, std::uint32_t until);
  void cut_short(ActiveRun& run);

  // watchdog.cpp
  void watch();
  void watch_hung();
  void watch_leaving();

  const Options& options_;
  const Handler::Traits traits_;
  broker::Source& source_;
  Workers& workers_;
  core::Notices& notices_;
  core::Scheduler scheduler_;
  Judge judge_;
  std::vector<core::TokenBucket> level_rates_;
  Time now_{};

  std::vector<std::unique_ptr<ActiveRun>> runs_;
  std::vector<ActiveRun*> spare_;
  std::vector<ActiveRun*> active_;
  std::vector<ActiveRun*> ended_;
  double seconds_a_record_ = 1;  ///< A moving average. It starts slow, so that the first runs are short.
  std::size_t longest_run_ = traits_.max_run;
  bool starved_ = true;  ///< A worker could have had a run, and no record was free.

  Time next_watch_{};
  std::optional<Time> leaving_since_;
  bool quiet_ = false;  ///< A handover is waiting for the last calls.
  ActiveRun* hung_ = nullptr;
  Time hung_since_{};
  std::optional<std::string> must_exit_;
};

}  // namespace lazaret::runtime
