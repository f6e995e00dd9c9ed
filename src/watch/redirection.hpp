#pragma once

#include "watch/isolate.hpp"

namespace lazaret::watch {

/// Returns once a group's members have followed `Cluster::redirect` to `goal`, or have all left.
/// A commit that falls back is moved again, but only from within what was saved.
[[nodiscard]] Result<> await_redirection(broker::Cluster& cluster, const IsolateRequest& request,
                                         std::int64_t saved_from, const broker::Commit& goal,
                                         const std::function<void(std::string_view)>& say);

}  // namespace lazaret::watch
