#pragma once

#include "cases/processed.hpp"
#include "format/business_key.hpp"
#include "watch/isolate.hpp"
#include "watch/ledger.hpp"

namespace lazaret::watch {

struct ReconcileRequest {
  std::string group;
  Stretch stretch{};
  format::BusinessKey rule{};
  bool unique = false;    ///< A key names one event, however many records carry it.
  std::size_t limit = 0;  ///< Of the listed problems of each kind.
};

struct Reconciliation {
  struct Problem {
    std::string verdict;
    std::optional<std::string> business_key{};
    std::int64_t partition = 0;  ///< Of the record, or of the key's first.
    std::int64_t offset = 0;
    Time timestamp{};
    std::int64_t records = 1;
    std::int64_t processed = 0;
    std::string queue{};
  };

  std::string group{};
  std::string topic{};
  bool reconciled = false;

  // Each record counts in one of the six that follow `records`.
  std::int64_t records = 0;
  std::int64_t processed = 0;
  std::int64_t in_cases = 0;
  std::int64_t waiting = 0;
  std::int64_t not_read_yet = 0;
  std::int64_t without_key = 0;
  std::int64_t missing = 0;

  // These count keys.
  std::int64_t doubled = 0;
  std::int64_t unsure = 0;    ///< Processed, but less often than the topic holds them.
  std::int64_t repeated = 0;  ///< Processed more than once, and no more often than the topic holds them.

  std::int64_t opened = 0;
  std::vector<Problem> problems{};
};

struct Reconciled {
  Reconciliation report;
  std::vector<Place> missing;  ///< All of them, in order.
};

/// Take `spans` first, then `waits`, then collect, then read `processed`: a record that moves on meanwhile is then
/// still found in one of them.
[[nodiscard]] Result<Reconciled> reconcile(const cases::Desk& desk, const ReconcileRequest& request,
                                           std::span<const Span> spans, const Waits& waits,
                                           const cases::ProcessedKeys& processed);

/// Reads the missing records again, and gives them to the keeper.
[[nodiscard]] Result<> keep_missing(broker::Cluster& cluster, const broker::TopicInfo& topic,
                                    const Reconciled& reconciled, Keeper& keeper);

}  // namespace lazaret::watch
