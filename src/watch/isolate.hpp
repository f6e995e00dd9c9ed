#pragma once

#include <functional>

#include "broker/cluster.hpp"
#include "format/envelope.hpp"

// Freeing a partition of any group: save, wait for the acknowledgement, then commit.

namespace lazaret::watch {

struct IsolateRequest {
  std::string group;
  broker::TopicPartition where;
  std::optional<std::int64_t> through{};  ///< Nothing: the first record from the commit on.
  std::optional<Duration> wait{};         ///< How long to wait for the members to leave.
  Duration confirm{};                     ///< How long a live group's commit must stand still before anything is saved.
  bool execute = false;
  std::function<bool()> keep_waiting = [] { return true; };  ///< Asked again and again while it waits for members.
};

/// Where records are kept.
class Keeper {
 public:
  virtual ~Keeper() = default;

  /// Returns once they are durable. Keeping a record twice is harmless.
  [[nodiscard]] virtual Result<> keep(std::vector<format::Envelope> envelopes) = 0;
};

struct Isolation {
  enum class Outcome : std::uint8_t { preview, freed, already_done };

  Outcome outcome = Outcome::preview;
  std::int64_t first = 0;
  std::int64_t resume_at = 0;
  std::int64_t records = 0;
  std::size_t members = 0;
  std::vector<broker::StoredRecord> shown{};  ///< The first few.
  std::string why_stop{};                     ///< Why the members must stop once. Empty if they need not.
};

/// Whether `isolate` made this commit, so that the record now in front was never in the way.
[[nodiscard]] bool was_isolated(const broker::Commit& commit);

/// Whether the caller may commit for the group on the topic. The error names the missing right.
[[nodiscard]] Result<> may_commit(broker::Cluster& cluster, const std::string& group, const std::string& topic);

/// A record that a person takes out of a group's way, or finds that it has lost.
[[nodiscard]] format::Envelope envelope_of(broker::StoredRecord record, const broker::TopicInfo& topic,
                                           std::int32_t partition, const std::string& group, Failure failure);

/// `say` tells the person what to do next.
[[nodiscard]] Result<Isolation> isolate(broker::Cluster& cluster, const IsolateRequest& request, Keeper& keeper,
                                        const std::function<void(std::string_view)>& say);

/// Hands envelopes to a keeper a few megabytes at a time.
class Batcher {
 public:
  explicit Batcher(Keeper& keeper) : keeper_(keeper) {}

  /// False once keeping has failed.
  bool add(format::Envelope envelope);
  [[nodiscard]] Result<> finish();

 private:
  Keeper& keeper_;
  std::vector<format::Envelope> held_;
  std::size_t bytes_ = 0;
  Result<> outcome_;
};

}  // namespace lazaret::watch
