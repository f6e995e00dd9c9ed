#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "clock/clock.hpp"
#include "runtime/active_run.hpp"

namespace lazaret::runtime {

/// What the loop sleeps on.
class Bell {
 public:
  void ring();

  /// Returns at once if it has rung since the last wait.
  void wait(Duration at_most);

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  std::atomic<bool> pending_ = false;
};

/// The threads that handlers run on. They are started as they are needed.
class Threads final : public Workers {
 public:
  Threads(Handler& handler, std::size_t limit, const Clock& clock, Bell& bell)
      : handler_(handler), limit_(limit), clock_(clock), bell_(bell) {}
  ~Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  void submit(ActiveRun& run) override;
  void ended(ActiveRun& run) override;
  void collect(std::vector<ActiveRun*>& ended) override;
  [[nodiscard]] Time now() const override { return clock_.now(); }

 private:
  void work();
  void unlock_and_wake(std::unique_lock<std::mutex>& lock);

  Handler& handler_;
  std::size_t limit_;
  std::size_t cores_ = std::max(std::thread::hardware_concurrency(), 1U);
  const Clock& clock_;
  Bell& bell_;

  std::mutex queue_mutex_;
  std::condition_variable submitted_;
  std::deque<ActiveRun*> queue_;
  std::atomic<std::size_t> queued_ = 0;  ///< Its size, for those without the lock.
  std::size_t idle_ = 0;
  std::size_t waking_ = 0;  ///< Idle threads that have been notified.
  bool closing_ = false;

  std::mutex ended_mutex_;
  std::vector<ActiveRun*> ended_;
  std::atomic<int> ending_ = 0;

  std::vector<std::jthread> threads_;
};

}  // namespace lazaret::runtime
