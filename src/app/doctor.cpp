#include "app/doctor.hpp"

#include <algorithm>
#include <ranges>

#include "app/routing.hpp"
#include "app/units.hpp"

namespace lazaret::app {
namespace {

Result<> observe_group(const Context& context, broker::Cluster& cluster, watch::Patient& patient, Duration window) {
  LAZARET_ASSIGN(patient.readings,
                 watch_for(context, cluster, {.groups = {patient.group}, .topics = patient.topics}, window));
  for (const auto& each : patient.readings) {
    if (watch::is_brokers_retry_topic(cluster, each.seen.where.topic)) continue;
    if (!std::ranges::contains(patient.topics, each.seen.where.topic)) patient.topics.push_back(each.seen.where.topic);
  }
  for (const auto& topic : patient.topics) {
    const auto log = cluster.topic(retry_topic_of(cluster, topic, patient.group));
    if (!log) continue;
    patient.retry_logs[topic] = log->name;
    if (is_rocketmq(cluster)) continue;
    if (auto retries = retries_of(context, cluster, {patient.group, topic})) {
      patient.retries.push_back(*std::move(retries));
    } else {
      context.log(LogLevel::warning, "waiting records were not counted: " + retries.error().message);
    }
  }
  return {};
}

Result<> observe_dead_letters(const Context& context, broker::Cluster& cluster, watch::Patient& patient) {
  std::vector<watch::Subscription> subscriptions;
  for (const auto& topic : patient.topics) {
    LAZARET_TRY(cluster.topic(topic));
    subscriptions.emplace_back(patient.group, topic);
  }
  LAZARET_ASSIGN(patient.dead_letter_topics,
                 watch::find_dead_letter_topics(cluster, subscriptions, quarantine_of(context.settings)));
  for (const auto& topic : context.settings.list("from"))
    patient.dead_letter_topics.try_emplace(topic, patient.topics.size() == 1 ? patient.topics.front() : "");
  std::erase_if(patient.topics, [&](const auto& topic) { return patient.dead_letter_topics.contains(topic); });
  for (const auto& topic : patient.dead_letter_topics | std::views::keys) {
    LAZARET_ASSIGN(const auto info, cluster.topic(topic));
    patient.recent.emplace(topic, watch::recent_of(cluster, info, patient.group, now()));
  }
  return {};
}

}  // namespace

Result<std::vector<watch::Finding>> examine(const Context& context, broker::Cluster& cluster, watch::Patient patient,
                                            Duration window) {
  patient.spell = format_duration;
  patient.dialect = cluster.dialect();
  if (!patient.group.empty()) LAZARET_TRY(observe_group(context, cluster, patient, window));
  LAZARET_TRY(observe_dead_letters(context, cluster, patient));
  auto findings = patient.group.empty() ? std::vector<watch::Finding>{} : watch::triage(patient);
  findings.append_range(watch::check_setup(cluster, patient, now()));
  return findings;
}

}  // namespace lazaret::app
