#include "server/desks.hpp"

#include "app/case_desk.hpp"

namespace lazaret::server {

bool is_alive(const cases::Desk& desk) { return desk.db().integer("SELECT 1").has_value(); }

Result<cases::Desk> Desks::idle_or_new() {
  for (std::unique_lock lock(mutex_); !idle_.empty(); lock.lock()) {
    cases::Desk desk = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    if (is_alive(desk)) return desk;
  }
  return app::open_desk(context_, cluster_);
}

Result<std::shared_ptr<cases::Desk>> Desks::borrow() {
  if (!free_.try_acquire_for(std::chrono::seconds(5))) return nullptr;
  auto desk = idle_or_new();
  if (!desk) {
    free_.release();
    return std::unexpected(desk.error());
  }
  return std::shared_ptr<cases::Desk>(new cases::Desk(*std::move(desk)), [this](cases::Desk* lent) {
    take_back(std::move(*std::unique_ptr<cases::Desk>(lent)));
  });
}

void Desks::take_back(cases::Desk desk) {
  constexpr std::size_t kMostIdle = 6;  // Each keeps a process of PostgreSQL's.
  // Or each would keep its own copy of the pages that it has read, up to 128 MiB.
  if (desk.db().dialect() == sql::Dialect::sqlite) std::ignore = desk.db().run("PRAGMA shrink_memory");
  app::hand_over(desk, context_);
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(desk));
  free_.release();
}

}  // namespace lazaret::server
