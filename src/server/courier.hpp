#pragma once

#include <future>
#include <map>

#include "server/desks.hpp"

namespace lazaret::server {

/// Sends the plans that people have left for a server, a few at a time, each on a thread of its own.
class Courier {
 public:
  Courier(const app::Context& context, std::shared_ptr<broker::Cluster> cluster)
      : context_(context), cluster_(std::move(cluster)) {}

  /// Takes up at most one, so that another server gets its share. After `stop`, each is queued again for the next
  /// server.
  [[nodiscard]] Result<> take_up(const cases::Desk& desk, const std::stop_token& stop);

 private:
  const app::Context& context_;
  std::shared_ptr<broker::Cluster> cluster_;
  std::map<std::string, std::future<void>> sending_;
};

}  // namespace lazaret::server
