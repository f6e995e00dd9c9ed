#include "runtime/threads.hpp"

#include <pthread.h>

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
  bool all_busy = false;
  {
    const std::scoped_lock lock(queue_mutex_);
    queue_.push_back(&run);
    all_busy = queue_.size() > idle_;
  }
  submitted_.notify_one();
  if (all_busy && threads_.size() < limit_) threads_.emplace_back([this] { work(); });
}

void Threads::work() {
  pthread_setname_np(pthread_self(), "lazaret-worker");
  std::unique_lock lock(queue_mutex_);
  while (true) {
    ++idle_;
    submitted_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    --idle_;
    if (queue_.empty()) return;
    ActiveRun& run = *queue_.front();
    queue_.pop_front();
    lock.unlock();
    handler_.start(run);
    lock.lock();
  }
}

void Threads::ended(ActiveRun& run) {
  ++ending_;
  {
    const std::scoped_lock lock(ended_mutex_);
    ended_.push_back(&run);
  }
  bell_.ring();  // Not under the lock, which is the first thing that the loop wants.
  --ending_;
}

void Threads::collect(std::vector<ActiveRun*>& ended) {
  const std::scoped_lock lock(ended_mutex_);
  ended.insert(ended.end(), ended_.begin(), ended_.end());
  ended_.clear();
}

}  // namespace lazaret::runtime
