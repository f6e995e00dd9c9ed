#pragma once

#include "app/context.hpp"
#include "cases/desk.hpp"
#include "server/board.hpp"

namespace lazaret::server {

/// Keeps a board's alerts in the store, so that neither a restart nor a second server tells of one again.
/// Of the servers that have a scope in common, the one that holds a lock raises the alerts, and the others copy them.
class Logbook {
 public:
  Logbook(const app::Context& context, std::shared_ptr<broker::Cluster> cluster, Board& board);

  /// Call it often, from one thread. While it fails, the board raises alerts by itself: twice is better than never.
  [[nodiscard]] Result<> sync();

  /// Of the last week, newest first. Any thread may ask.
  [[nodiscard]] Result<std::vector<watch::Alert>> resolved(const cases::Desk& desk, std::int64_t limit) const;

 private:
  [[nodiscard]] Result<> exchange();
  [[nodiscard]] Result<> save(std::span<const Booked> news) const;

  const app::Context& context_;
  std::shared_ptr<broker::Cluster> cluster_;
  Board& board_;
  std::string scope_;
  std::vector<Booked> unsaved_;
  std::optional<cases::Desk> desk_;
  sql::Lock lead_;  ///< After the desk, so that it ends first.
};

}  // namespace lazaret::server
