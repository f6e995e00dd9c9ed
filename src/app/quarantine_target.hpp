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

/// Names the context's person and reason in it.
void sign(const Context& context, format::Envelope& envelope);

/// The record, signed and sealed.
[[nodiscard]] broker::Outgoing quarantined_by(const Context& context, const broker::TopicInfo& quarantine,
                                              format::Envelope envelope);

}  // namespace lazaret::app
