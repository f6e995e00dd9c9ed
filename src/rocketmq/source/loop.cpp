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

void Loop::Inbox::post(Task task) {
  const std::scoped_lock lock(mutex);
  if (!wake) return;
  tasks.push_back(std::move(task));
  if (tasks.size() == 1) wake();
}

void Loop::run(Time now) {
  now_ = now;
  {
    const std::scoped_lock lock(inbox_->mutex);
    running_.swap(inbox_->tasks);
  }
  for (const Task& task : running_) task();
  running_.clear();
  while (next() <= now) timers_.extract(timers_.begin()).mapped()();
}

void Loop::ask(const std::string& address, Call call, Transport::Then then, Duration longer) {
  auto relay = [inbox = inbox_, then = std::move(then)](Result<Frame> reply) mutable {
    inbox->post([then = std::move(then), reply = std::move(reply)]() mutable { then(std::move(reply)); });
  };
  client_.transport().start(address, std::move(call), std::move(relay), longer);
}

}  // namespace lazaret::rocketmq
