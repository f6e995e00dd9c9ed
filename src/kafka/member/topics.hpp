#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "broker/cluster.hpp"
#include "lazaret/options.hpp"

namespace lazaret::kafka {

/// A source topic with the two of ours that serve it.
struct TopicSet {
  broker::TopicInfo source;
  broker::TopicInfo retry_log;
  broker::TopicInfo quarantine;
  broker::TopicSpec quarantine_spec;  ///< To create it again, should it be deleted.
  Duration tombstone_retention{};
  std::int64_t max_record_bytes = 0;  ///< The lower of the limits of our two.
};

/// Refuses names under which a topic of ours would feed the consumer that writes it.
[[nodiscard]] Result<> check_topic_names(const Options& options);

/// Creates or checks a source's quarantine topic alone, for a command that writes to it.
[[nodiscard]] Result<broker::TopicInfo> prepare_quarantine(broker::Cluster& cluster, const Options& options,
                                                           const broker::TopicInfo& source);

/// One set for each of `Options::topics`. Creates our topics, or checks that the existing ones keep what we write.
[[nodiscard]] Result<std::vector<TopicSet>> prepare_topics(broker::Cluster& cluster, const Options& options);

}  // namespace lazaret::kafka
