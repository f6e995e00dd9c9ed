#pragma once

#include <mutex>
#include <semaphore>

#include "app/context.hpp"
#include "cases/desk.hpp"

namespace lazaret::server {

/// Connections to the store, for any thread to borrow.
class Desks {
 public:
  Desks(const app::Context& context, std::shared_ptr<broker::Cluster> cluster)
      : context_(context), cluster_(std::move(cluster)) {}

  /// A desk that works, and that is in the server's own name until it is let go. Null if all stay in use for seconds.
  [[nodiscard]] Result<std::shared_ptr<cases::Desk>> borrow();

 private:
  static constexpr int kMost = 24;

  [[nodiscard]] Result<cases::Desk> idle_or_new();
  void take_back(cases::Desk desk);

  const app::Context& context_;
  std::shared_ptr<broker::Cluster> cluster_;
  std::counting_semaphore<kMost> free_{kMost};
  std::mutex mutex_;
  std::vector<cases::Desk> idle_;
};

[[nodiscard]] bool is_alive(const cases::Desk& desk);

}  // namespace lazaret::server
