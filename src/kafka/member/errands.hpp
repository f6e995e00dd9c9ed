#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "kafka/log/group_client.hpp"

namespace lazaret::kafka {

/// A thread for the calls that block, and the way back from it to the loop.
class Errands {
 public:
  using Job = std::function<void()>;
  using Reply = std::function<void(GroupEvents&)>;

  explicit Errands(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// Runs the job on the errand thread, after those before it.
  void run(Job job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    changed_.notify_one();
  }

  /// Has the loop call `reply` when it next polls. Any thread may call this.
  void post(Reply reply) {
    {
      const std::scoped_lock lock(mutex_);
      replies_.push_back(std::move(reply));
    }
    wake_();
  }

  void deliver(GroupEvents& events) {
    std::unique_lock lock(mutex_);
    const auto replies = std::exchange(replies_, {});
    lock.unlock();
    for (const Reply& reply : replies) reply(events);
  }

  /// Waits for the job that is running, and drops the rest.
  void close() { thread_ = {}; }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !jobs_.empty(); }) && !stop.stop_requested()) {
      Job job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      std::exchange(job, nullptr)();
      lock.lock();
    }
  }

  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Job> jobs_;
  std::vector<Reply> replies_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace lazaret::kafka
