#pragma once

#include <set>

#include "app/context.hpp"
#include "cases/collect.hpp"
#include "server/board.hpp"
#include "server/scene.hpp"
#include "watch/watcher.hpp"

// What `serve` does again and again. Each has a thread, so that a long collection delays no alert of a stuck partition.

namespace lazaret::server {

struct Post {
  const app::Context& context;
  std::shared_ptr<broker::Cluster> cluster;
  Board& board;
  Scene& scene;
};

/// Diagnoses every partition of the groups.
class Watching {
 public:
  explicit Watching(const Post& post);
  Result<Findings> round();

 private:
  const Post& post_;
  watch::Watcher watcher_;
  watch::PartitionRules rules_;
  std::set<std::string> troubles_;
};

/// Collects dead letters, and counts the cases.
class Collecting {
 public:
  Collecting(const Post& post, cases::CollectRequest request, cases::Desk desk)
      : post_(post), request_(std::move(request)), desk_(std::move(desk)) {}
  Result<Findings> round();

 private:
  Result<Findings> collect_and_count();

  const Post& post_;
  cases::CollectRequest request_;
  std::optional<cases::Desk> desk_;  ///< Opened again after a failure, which may have been its connection's.
};

/// Looks for dead letters that nobody collects, and waiting records that nobody will retry.
class Inspecting {
 public:
  explicit Inspecting(const Post& post) : post_(post) {}
  Result<Findings> round();

 private:
  Result<> inspect_piles(std::span<const watch::Subscription> subscriptions, Findings& findings);
  Result<> inspect_retry_logs(std::span<const watch::Subscription> subscriptions, Findings& findings);

  const Post& post_;
  std::set<watch::Subscription> unowned_;  ///< In the round before.
};

/// Counts the records that wait for a retry. A group whose count cannot be had has none.
void count_waiting(const Post& post, const std::stop_token& stop);

}  // namespace lazaret::server
