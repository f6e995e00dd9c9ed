#pragma once

#include "app/watching.hpp"
#include "cli/case_options.hpp"
#include "format/business_key.hpp"

// What the commands that watch a group share.

namespace lazaret::cli {

/// `--group` and `--topic`, one of each.
[[nodiscard]] app::OptionTable subscription_options();

/// `--for`.
[[nodiscard]] app::Option window_option();

/// `--partition`, `--since` and `--until`, and where to find the dead letters.
[[nodiscard]] app::OptionTable stretch_options();
[[nodiscard]] Result<watch::Stretch> stretch_of(const app::Settings& settings);

/// What is known of a group's records before the topic is read.
struct Groundwork {
  cases::Desk desk;
  broker::TopicInfo topic{};
  std::vector<watch::Span> spans{};
  watch::Waits waits{};
};

/// Reads the commits, the retry log and the dead letters, in the order in which a record passes through them.
[[nodiscard]] Result<Groundwork> lay_groundwork(const app::Context& context, const watch::Stretch& stretch,
                                                Output& out);

}  // namespace lazaret::cli
