#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/context.hpp"
#include "broker/cluster.hpp"
#include "format/mask.hpp"

namespace lazaret::app {

enum class WaitingAction : std::uint8_t { list, retry_now, quarantine_now };

struct WaitingRequest {
  std::string group;
  std::vector<std::string> topics;
  std::string quarantine_topic;  ///< As in `Options`.
  WaitingAction action = WaitingAction::list;

  // Each of these narrows the selection.
  std::optional<std::int64_t> partition{};
  std::optional<std::int64_t> offset{};
  std::optional<std::string> key{};
  std::string error{};  ///< A part of the reason.
  std::optional<std::int64_t> limit{};

  format::Mask mask{};  ///< For the keys and reasons that are given.
};

/// From the options of `waiting`.
[[nodiscard]] Result<WaitingRequest> waiting_request(const Settings& settings);

struct WaitingRecord {
  std::string topic;
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  std::optional<std::string> key;
  std::string state;  ///< `delayed`, `due`, or `behind` an earlier record of its key.
  std::optional<Time> due;
  std::uint32_t attempts = 0;
  std::optional<FailureClass> class_;
  std::string reason;
  std::optional<Time> first_failure;
  std::string plan;    ///< Of a redriven record.
  bool owned = false;  ///< Whether a Lazaret member of the group holds its partition.
};

struct WaitingSummary {
  std::uint64_t selected = 0;
  std::uint64_t unowned = 0;
  std::vector<std::string> topics_without_log{};  ///< Lazaret has never run this group on these.
};

/// Gives the selected records to `each`. If the context says to execute, it acts on each record before it gives it.
/// No consumer needs to run.
[[nodiscard]] Result<WaitingSummary> waiting(const Context& context, broker::Cluster& cluster,
                                             const WaitingRequest& request,
                                             const std::function<void(const WaitingRecord&)>& each);

}  // namespace lazaret::app
