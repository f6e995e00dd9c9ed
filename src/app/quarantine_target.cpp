#include "app/quarantine_target.hpp"

#include <fmt/format.h>

#include "app/units.hpp"
#include "core/try.hpp"
#include "kafka/log/entry.hpp"

namespace lazaret::app {

Option quarantine_topic_option() {
  return {.name = "quarantine-topic",
          .value = "NAME",
          .help = "Where failed records are kept; {topic} and {group} are filled in",
          .fallback = "{topic}.quarantine"};
}

Result<broker::TopicInfo> quarantine_target(broker::Cluster& cluster, const broker::TopicInfo& source,
                                            const std::string& group, const std::string& pattern, bool create) {
  const auto name = kafka::quarantine_topic(pattern, source.name, group);
  if (name == source.name || name == kafka::retry_topic(source.name, group)) {
    return fail(fmt::format("{} cannot be the quarantine topic, because the group reads it", name), Error::Kind::usage);
  }
  if (!create) return broker::TopicInfo{.name = name};
  return cluster.ensure_topic({.name = name, .replicas = source.replicas, .settings = {.retention_ms = -1}});
}

broker::Outgoing quarantined_by(const Context& context, const broker::TopicInfo& quarantine,
                                format::Envelope envelope) {
  envelope.person = context.person;
  envelope.why = "sent by a person: " + context.reason;
  envelope.written_at = now();
  const auto partition = envelope.origin.partition % quarantine.partitions;
  return {.to = {.topic = quarantine.name, .partition = partition}, .message = format::seal(std::move(envelope))};
}

}  // namespace lazaret::app
