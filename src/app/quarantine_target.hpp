#pragma once

#include <string>

#include "app/context.hpp"
#include "broker/cluster.hpp"
#include "format/envelope.hpp"

// Writing to a quarantine topic on a person's behalf.

namespace lazaret::app {

/// `--quarantine-topic`.
[[nodiscard]] Option quarantine_topic_option();

/// The quarantine topic of a source, checked as the consumer checks it. In a preview, only its name is filled in.
[[nodiscard]] Result<broker::TopicInfo> quarantine_target(const Context& context, broker::Cluster& cluster,
                                                          const broker::TopicInfo& source, const std::string& group,
                                                          const std::string& pattern);

/// The sealed record, naming the context's person and reason.
[[nodiscard]] broker::Outgoing quarantined_by(const Context& context, const broker::TopicInfo& quarantine,
                                              format::Envelope envelope);

}  // namespace lazaret::app
