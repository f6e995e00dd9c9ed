#include "app/quarantine_target.hpp"

#include "app/routing.hpp"
#include "app/units.hpp"
#include "core/try.hpp"
#include "kafka/log/entry.hpp"
#include "kafka/member/topics.hpp"
#include "rocketmq/wire/names.hpp"
#include "watch/dead_letters.hpp"

namespace lazaret::app {

namespace {

Result<broker::TopicInfo> rocketmq_quarantine(const Context& context, broker::Cluster& cluster,
                                              const broker::TopicInfo& source, const std::string& name) {
  LAZARET_TRY(rocketmq::check_name("topic", name));
  if (watch::is_brokers_retry_topic(cluster, name))
    return context.settings.refuse("quarantine-topic",
                                   "the broker would take " + name + " for a retry topic; name another");
  if (name == source.name)
    return context.settings.refuse("quarantine-topic", "it is the topic itself, so a failed record would loop");
  if (!context.execute) return broker::TopicInfo{.name = name};
  return cluster.ensure_topic({.name = name, .beside = source.name});
}

}  // namespace

Option quarantine_topic_option() {
  return {.name = "quarantine-topic",
          .value = "NAME",
          .help = "Where failed records are kept; {topic} and {group} are filled in",
          .fallback = "{topic}.quarantine"};
}

Result<broker::TopicInfo> quarantine_target(const Context& context, broker::Cluster& cluster,
                                            const broker::TopicInfo& source, const std::string& group,
                                            const std::string& pattern) {
  if (is_rocketmq(cluster))
    return rocketmq_quarantine(context, cluster, source, rocketmq::quarantine_topic(pattern, source.name, group));
  Options options;
  options.group = group;
  options.topics = {source.name};
  options.quarantine_topic = pattern;
  options.log = context.log;
  LAZARET_TRY(kafka::check_topic_names(options));
  if (context.execute) return kafka::prepare_quarantine(cluster, options, source);
  return broker::TopicInfo{.name = kafka::quarantine_topic(pattern, source.name, group)};
}

void sign(const Context& context, format::Envelope& envelope) {
  envelope.person = context.person;
  envelope.why = "sent by a person: " + context.reason;
  envelope.written_at = now();
}

broker::Outgoing quarantined_by(const Context& context, const broker::TopicInfo& quarantine,
                                format::Envelope envelope) {
  sign(context, envelope);
  const auto partition = quarantine.nth(envelope.origin.partition);
  return {.to = {.topic = quarantine.name, .partition = partition}, .message = format::seal(std::move(envelope))};
}

}  // namespace lazaret::app
