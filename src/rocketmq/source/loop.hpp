#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/notices.hpp"
#include "rocketmq/net/client.hpp"

// How replies, timers and the results of blocking work come to the loop's thread.

namespace lazaret::rocketmq {

class Loop {
 public:
  using Task = std::function<void()>;

  /// `wake` is called from any thread, and no more once this is destroyed.
  Loop(Client& client, core::Notices& notices, Task wake);
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  /// Runs what has come in, and what is due.
  void run(Time now);
  [[nodiscard]] Time next() const { return timers_.empty() ? Time::max() : timers_.begin()->first; }
  [[nodiscard]] Time now() const { return now_; }

  void at(Time time, Task task) { timers_.emplace(time, std::move(task)); }

  /// `then` runs on the loop. A gathered reply does not wake the loop, and waits for its next step.
  void ask(const std::string& address, Call call, Transport::Then then, Transport::Manner manner = {});

  /// From any thread.
  void post(Task task) { inbox_->post(std::move(task), false); }

  /// At most twice a minute for each `kind`.
  void warn(std::string_view kind, const std::string& line) {
    notices_.repeated(LogLevel::warning, kind, now_, [&] { return line; });
  }

 private:
  struct Inbox {
    std::mutex mutex;
    std::vector<Task> tasks;
    Task wake;
    bool rung = false;

    void post(Task task, bool quiet);
  };

  Client& client_;
  core::Notices& notices_;
  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::vector<Task> running_;
  std::multimap<Time, Task> timers_;
  Time now_{};
};

/// A thread that does blocking work on all the jobs that have gathered, and then runs each job's `then` on the loop.
template <class Job>
class Clerk {
 public:
  Clerk(Loop& loop, std::function<void(std::span<Job>)> work) : loop_(loop), work_(std::move(work)) {}

  void add(Job job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    added_.notify_one();
  }

 private:
  void serve(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_);
         added_.wait(lock, stop, [&] { return !jobs_.empty(); }) && !stop.stop_requested(); lock.lock()) {
      const auto jobs = std::make_shared<std::vector<Job>>(std::exchange(jobs_, {}));
      lock.unlock();
      work_(*jobs);
      loop_.post([jobs] {
        for (Job& job : *jobs) job.then(job);
      });
    }
  }

  Loop& loop_;
  std::function<void(std::span<Job>)> work_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::vector<Job> jobs_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace lazaret::rocketmq
