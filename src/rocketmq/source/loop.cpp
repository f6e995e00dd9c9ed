#include "rocketmq/source/loop.hpp"

namespace lazaret::rocketmq {

Loop::Loop(Client& client, core::Notices& notices, Task wake) : client_(client), notices_(notices) {
  inbox_->wake = std::move(wake);
}

Loop::~Loop() {
  const std::scoped_lock lock(inbox_->mutex);
  inbox_->wake = nullptr;
  inbox_->tasks.clear();
}

void Loop::Inbox::post(Task task, bool quiet) {
  const std::scoped_lock lock(mutex);
  if (!wake) return;
  tasks.push_back(std::move(task));
  if (!quiet && !std::exchange(rung, true)) wake();
}

void Loop::run(Time now) {
  now_ = now;
  {
    const std::scoped_lock lock(inbox_->mutex);
    running_.swap(inbox_->tasks);
    inbox_->rung = false;
  }
  for (const Task& task : running_) task();
  running_.clear();
  while (next() <= now) timers_.extract(timers_.begin()).mapped()();
}

void Loop::ask(const std::string& address, Call call, Transport::Then then, Transport::Manner manner) {
  auto relay = [inbox = inbox_, manner, then = std::move(then)](Result<Frame> reply) mutable {
    inbox->post([then = std::move(then), reply = std::move(reply)]() mutable { then(std::move(reply)); },
                manner.gathered);
  };
  client_.transport().start(address, std::move(call), std::move(relay), manner);
}

}  // namespace lazaret::rocketmq
