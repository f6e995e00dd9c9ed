#include "runtime/threads.hpp"

#include <pthread.h>

#include <algorithm>

namespace lazaret::runtime {

void Bell::ring() {
  if (pending_.exchange(true)) return;
  {
    const std::scoped_lock lock(mutex_);
  }  // The loop is now either before its check, or asleep.
  rung_.notify_one();
}

void Bell::wait(Duration at_most) {
  if (at_most > Duration::zero()) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, at_most, [&] { return pending_.load(); });
  }
  pending_.exchange(false);
}

Threads::~Threads() {
  {
    const std::scoped_lock lock(queue_mutex_);
    closing_ = true;
  }
  submitted_.notify_all();
  // The last run may have been ended by a thread of the handler's own, which nothing here joins.
  while (ending_ > 0) std::this_thread::yield();
}

void Threads::submit(ActiveRun& run) {
  std::unique_lock lock(queue_mutex_);
  queue_.push_back(&run);
  const bool all_busy = queue_.size() > idle_;
  unlock_and_wake(lock);
  if (all_busy && threads_.size() < limit_) threads_.emplace_back([this] { work(); });
}

/// Wakes no more threads at once than can run, and each that wakes does the same. If the loop woke one for every run it
/// would lose its core to each, the queue would never fill, and every thread would sleep between any two runs.
void Threads::unlock_and_wake(std::unique_lock<std::mutex>& lock) {
  queued_ = queue_.size();
  const std::size_t wanted = std::min({queue_.size(), idle_, cores_});
  std::size_t more = wanted - std::min(waking_, wanted);
  waking_ += more;
  lock.unlock();
  for (; more > 0; --more) submitted_.notify_one();
}

void Threads::work() {
  pthread_setname_np(pthread_self(), "lazaret-worker");
  while (true) {
    std::unique_lock lock(queue_mutex_);
    while (queue_.empty()) {
      if (closing_) return;
      ++idle_;
      submitted_.wait(lock);
      --idle_;
      waking_ -= waking_ > 0 ? 1 : 0;
    }
    ActiveRun& run = *queue_.front();
    queue_.pop_front();
    unlock_and_wake(lock);
    handler_.start(run);
  }
}

void Threads::ended(ActiveRun& run) {
  constexpr std::size_t kManyThreads = 64;
  ++ending_;
  {
    const std::scoped_lock lock(ended_mutex_);
    ended_.push_back(&run);
  }
  // Waking the loop for each run costs as much as a short run. With this many queued, the next to end will wake it in
  // time.
  const bool plenty_queued = limit_ >= kManyThreads && queued_ > limit_ / 4;
  if (!plenty_queued) bell_.ring();  // Not under the lock, which is the first thing that the loop wants.
  --ending_;
}

void Threads::collect(std::vector<ActiveRun*>& ended) {
  const std::scoped_lock lock(ended_mutex_);
  ended.insert(ended.end(), ended_.begin(), ended_.end());
  ended_.clear();
}

}  // namespace lazaret::runtime
