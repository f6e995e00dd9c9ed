#pragma once

#include "format/business_key.hpp"
#include "watch/ledger.hpp"

namespace lazaret::watch {

/// What became of one record in one group.
struct Fate {
  std::string topic{};
  std::optional<std::int64_t> partition{};  ///< Nothing if its dead letter did not say, as for the offset.
  std::optional<std::int64_t> offset{};
  std::optional<Time> timestamp{};
  std::optional<std::string> key{};
  std::string fate{};  ///< docs/watching.md defines each.
  std::optional<Time> due{};
  std::string case_{};
  std::optional<cases::State> state{};
  std::string plan{};
  std::string detail{};
  std::string queue{};
  std::string message_id{};  ///< On RocketMQ, as is `queue`.
};

struct TraceRequest {
  std::string group;
  Stretch stretch{};
  std::optional<std::string> key{};  ///< Nothing: the record at the stretch's one offset.
  format::BusinessKey rule{};        ///< Where a record keeps that key.
  std::size_t limit = 0;             ///< The latest of a key's records.
};

struct Traced {
  std::vector<Fate> fates;
  std::int64_t left_out = 0;
};

/// `waits` and the cases must be newer than `spans`, so that what the commit has passed is in them.
[[nodiscard]] Result<Traced> trace(const cases::Desk& desk, const TraceRequest& request, std::span<const Span> spans,
                                   const Waits& waits);

}  // namespace lazaret::watch
