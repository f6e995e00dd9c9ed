#pragma once

#include "app/watching.hpp"
#include "watch/isolate.hpp"

// `lazaret isolate`, from its settings to its report.

namespace lazaret::app {

struct IsolateReport {
  std::string group{};
  std::string topic{};
  std::int32_t partition = 0;
  std::int64_t committed = 0;  ///< Before.
  std::int64_t resume_at = 0;
  std::int64_t records = 0;
  std::string saved_to{};
  std::uint64_t members = 0;
  bool executed = false;
  std::vector<RecordView> first_records{};
  std::string queue{};
};

struct Isolated {
  IsolateReport report;
  watch::Isolation::Outcome outcome;
  bool in_store;         ///< The case store has the only copy.
  std::string why_stop;  ///< As in `watch::Isolation`.
};

[[nodiscard]] Result<watch::IsolateRequest> isolate_request(const Context& context);

/// `say` tells the person what to do next.
[[nodiscard]] Result<Isolated> isolate(const Context& context, const std::shared_ptr<broker::Cluster>& cluster,
                                       const watch::IsolateRequest& request,
                                       const std::function<void(std::string_view)>& say);

}  // namespace lazaret::app
