#pragma once

#include "watch/isolate.hpp"

namespace lazaret::watch {

/// Returns once a group's members have followed `Cluster::redirect` to `goal`, or have all left.
[[nodiscard]] Result<> await_redirection(broker::Cluster& cluster, const IsolateRequest& request,
                                         const broker::Commit& goal, const std::function<void(std::string_view)>& say);

}  // namespace lazaret::watch
