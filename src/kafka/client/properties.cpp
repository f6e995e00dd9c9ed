#include "kafka/client/properties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "core/try.hpp"
#include "kafka/properties/names.hpp"

namespace lazaret::kafka {
namespace {

struct Guarded {
  std::string_view name;
  std::array<std::string_view, 2> safe;
  std::string_view harm;
};

constexpr std::string_view kUnreplicated = "a record could be committed before its copy is replicated";
constexpr std::string_view kEarlyCommit = "a record could be committed before it is handled";

constexpr auto kGuarded = std::to_array<Guarded>({
    {"acks", {"all", "-1"}, kUnreplicated},
    {"request.required.acks", {"all", "-1"}, kUnreplicated},
    {"enable.idempotence", {"true", "1"}, "a retried write could change the order of a key"},
    {"enable.auto.commit", {"false", "0"}, kEarlyCommit},
    {"auto.commit.enable", {"false", "0"}, kEarlyCommit},
    {"enable.auto.offset.store", {"false", "0"}, kEarlyCommit},
    {"auto.offset.reset", {"error"}, "records could be skipped or repeated in silence (`start` places a new group)"},
    {"delivery.report.only.error", {"false", "0"}, "no write could be confirmed"},
    {"transactional.id", {}, "Lazaret does not write in transactions"},
    {"allow.auto.create.topics", {"false", "0"}, "a mistyped topic would be created with the broker's retention"},
});

// librdkafka warns about a property of the other role, and has no call that tells which role a property has.
constexpr auto kConsumerPrefixes = std::to_array<std::string_view>(
    {"group.", "partition.assignment.", "session.timeout.", "heartbeat.", "coordinator.", "max.poll.", "enable.auto.",
     "auto.", "queued.", "fetch.", "max.partition.fetch.", "offset.store.", "isolation.", "enable.partition.eof",
     "check.crcs", "consume."});
constexpr auto kProducerPrefixes = std::to_array<std::string_view>(
    {"transaction", "enable.idempotence", "enable.gapless.", "queue.buffering.", "linger.", "message.send.", "retries",
     "compression.", "batch.", "delivery.", "sticky.", "request.required.acks", "acks", "request.timeout.",
     "message.timeout.", "queuing.", "produce.", "partitioner"});

/// librdkafka also takes a topic-level property behind `topic.`.
std::string_view bare_name(std::string_view name) { return name.starts_with("topic.") ? name.substr(6) : name; }

bool is_for_other_role(std::string_view name, Role role) {
  const auto starts = [&](std::string_view prefix) { return bare_name(name).starts_with(prefix); };
  return role == Role::producer ? std::ranges::any_of(kConsumerPrefixes, starts)
                                : std::ranges::any_of(kProducerPrefixes, starts);
}

Result<> check_promises(std::string_view name, std::string_view value) {
  const auto* guarded = std::ranges::find(kGuarded, bare_name(name), &Guarded::name);
  const auto is_value = [&](std::string_view safe) { return !safe.empty() && boost::iequals(safe, value); };
  if (guarded == kGuarded.end() || std::ranges::any_of(guarded->safe, is_value)) return {};
  return fail(fmt::format("the Kafka property {}={} is refused, because {}; remove it", name, value, guarded->harm),
              Error::Kind::usage);
}

Result<> set_property(rd_kafka_conf_t* conf, const std::string& name, const std::string& value) {
  std::array<char, 512> why{};
  if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), why.data(), why.size()) == RD_KAFKA_CONF_OK) return {};
  std::string text = without_secrets(why.data(), {{name, value}});
  if (text.ends_with('\n')) text.pop_back();
  return fail(fmt::format("the Kafka property {} is not valid: {}", name, text), Error::Kind::usage);
}

Properties common_defaults(Role role) {
  Properties all{{"client.id", "lazaret"}, {"socket.keepalive.enable", "true"}, {"socket.nagle.disable", "true"}};
  if (role == Role::consumer) {
    // The default back-off of a second lets a fast reader have only one queue-full a second.
    all.insert({{"check.crcs", "true"}, {"fetch.queue.backoff.ms", "10"}});
  } else {
    // The client measures a record before compression, so its own limit would refuse what the topic takes.
    all.insert({{"message.max.bytes", "1000000000"}, {"partitioner", "murmur2_random"}});
  }
  return all;
}

Properties common_forced(Role role) {
  if (role == Role::producer) {
    return {{"allow.auto.create.topics", "false"}, {"enable.idempotence", "true"}, {"acks", "all"}};
  }
  return {{"enable.auto.commit", "false"},
          {"enable.auto.offset.store", "false"},
          {"auto.offset.reset", "error"},
          {"enable.partition.eof", "true"}};
}

}  // namespace

std::string without_secrets(std::string text, const Properties& user) {
  for (const auto& property : user) {
    if (!property.second.empty() && is_secret(property.first)) boost::replace_all(text, property.second, "[hidden]");
  }
  return text;
}

Result<> check_properties(const Properties& user) {
  const ConfHandle trial(rd_kafka_conf_new());
  for (const auto& [name, value] : user) {
    LAZARET_TRY(check_promises(name, value));
    LAZARET_TRY(set_property(trial.get(), name, value));
  }
  return {};
}

Result<ConfHandle> make_conf(const ClientSpec& spec) {
  LAZARET_TRY(check_properties(spec.user));
  Properties user = spec.user;
  std::erase_if(user, [&](const auto& property) {
    return is_for_other_role(property.first, spec.role) || spec.forced.contains(property.first);
  });
  Properties forced = spec.forced;
  forced.merge(common_forced(spec.role));
  forced.emplace("bootstrap.servers", spec.brokers);
  std::erase_if(forced, [](const auto& property) { return property.second.empty(); });
  if (spec.brokers.empty() && !user.contains("bootstrap.servers") && !user.contains("metadata.broker.list")) {
    return fail("no Kafka broker was named; give one as host:port", Error::Kind::usage);
  }

  // Set in layers, not merged, because one property can have several names.
  ConfHandle conf(rd_kafka_conf_new());
  for (const Properties& layer : {common_defaults(spec.role), spec.defaults, user, forced}) {
    for (const auto& [name, value] : layer) LAZARET_TRY(set_property(conf.get(), name, value));
  }
  return conf;
}

}  // namespace lazaret::kafka
