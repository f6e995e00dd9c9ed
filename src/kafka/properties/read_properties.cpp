#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/try.hpp"
#include "format/words.hpp"
#include "kafka/properties/draft.hpp"
#include "kafka/properties/names.hpp"
#include "kafka/properties/small_file.hpp"
#include "lazaret/options.hpp"

namespace lazaret {
namespace kafka {
namespace {

// In these lists, a name that ends in a dot stands for all that begin with it.

constexpr std::string_view kJavaMarks =
    "sasl.jaas.config ssl.truststore. ssl.keystore.type ssl.keystore.key key.deserializer value.deserializer "
    "key.serializer value.serializer max.poll.records config.providers";

constexpr std::string_view kLibrdkafkaMarks =
    "sasl.username sasl.password sasl.mechanisms ssl.ca. ssl.certificate. ssl.key.location metadata.broker.list "
    "sasl.oauthbearer.method";

constexpr std::string_view kJavaOnly =
    "key. value. interceptor.classes partitioner. metric. metrics. auto.include.jmx.reporter max.poll.records "
    "max.block.ms max.request.size buffer.memory send.buffer.bytes receive.buffer.bytes default.api.timeout.ms "
    "socket.connection.setup.timeout.max.ms metadata.max.idle.ms exclude.internal.topics internal. "
    "compression.gzip. compression.lz4. compression.zstd. schema. basic.auth. bearer.auth. auto.register.schemas "
    "use.latest.version specific. spring. confluent. application. share.";

constexpr std::string_view kJavaOnlySecurity =
    "ssl.protocol ssl.enabled.protocols ssl.provider ssl.keymanager.algorithm ssl.trustmanager.algorithm "
    "ssl.secure.random.implementation ssl.client.auth sasl.login. sasl.kerberos.ticket. "
    "sasl.oauthbearer.scope.claim.name sasl.oauthbearer.header.urlencode";

/// A Java application's choices for its own consumer and producer. The file is shared for its way to the brokers.
constexpr std::string_view kApplicationChoices =
    "group.id group.instance.id client.id enable.auto.commit auto.commit.interval.ms auto.offset.reset acks retries "
    "enable.idempotence transactional.id transaction. delivery.timeout.ms request.timeout.ms linger.ms batch.size "
    "compression.type max.in.flight.requests.per.connection allow.auto.create.topics check.crcs";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::any_of(format::split(list, ' '), [&](std::string_view entry) {
    return entry.ends_with('.') ? name.starts_with(entry) : name == entry;
  });
}

bool mentions(const std::vector<PropertyLine>& lines, std::string_view marks) {
  return std::ranges::any_of(lines, [&](const auto& line) { return is_listed(marks, format::lower(line.name)); });
}

/// librdkafka cannot mix the two kinds. A Java member that lists both also keeps to the eager protocol.
Result<> translate_assignors(Draft& draft) {
  const auto line = draft.lines.find("partition.assignment.strategy");
  if (line == draft.lines.end() || !line->second.value.contains("Assignor")) return {};
  const auto classes = format::split(line->second.value, ',');
  std::vector<std::string_view> names;
  for (const auto java_class : classes) {
    if (java_class.ends_with(".RangeAssignor")) names.emplace_back("range");
    if (java_class.ends_with(".RoundRobinAssignor")) names.emplace_back("roundrobin");
  }
  if (names.empty() && line->second.value.contains(".CooperativeStickyAssignor")) {
    names.emplace_back("cooperative-sticky");
  }
  if (names.empty()) {
    return draft.refuse(line->second, "add RangeAssignor, RoundRobinAssignor or CooperativeStickyAssignor");
  }
  line->second.value = fmt::to_string(fmt::join(names, ","));
  return {};
}

Result<> keep_line(Draft& draft, const PropertyLine& line) {
  const auto name = line.name == "fetch.max.wait.ms" ? "fetch.wait.max.ms" : usual_name(line.name);
  if (const auto checked = check_property(name, line.value); !checked) {
    // A stray piece of a password or of a key is read as a name, and must not be repeated.
    const bool nameable =
        name.contains('.') && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz._-") == std::string::npos;
    return fail(fmt::format("{}:{}: {}", draft.file, line.number,
                            nameable || checked.error().kind != Error::Kind::not_found
                                ? checked.error().message
                                : "this is not a known name=value; does the line before lack its closing backslash?"),
                Error::Kind::usage);
  }
  if (const auto [kept, fresh] = draft.out.emplace(name, line.value); !fresh && kept->second != line.value) {
    return draft.refuse(line, fmt::format("another line gives {} a different value", name));
  }
  return {};
}

Result<> keep_the_rest(Draft& draft, bool java, const Log& log) {
  std::vector<std::string_view> unused;
  std::vector<std::string_view> unused_security;
  for (const auto& [name, line] : draft.lines) {
    if (is_listed(kJavaOnlySecurity, name) || (name == "ssl.cipher.suites" && line.value.contains("TLS_"))) {
      unused_security.push_back(name);
    } else if (is_listed(kJavaOnly, name) || (java && is_listed(kApplicationChoices, name))) {
      unused.push_back(name);
    } else if (auto kept = keep_line(draft, line); !kept) {
      return kept;
    }
  }
  if (log && !unused.empty()) {
    log(LogLevel::info,
        fmt::format("{}: skipped what is for the Java application: {}", draft.file, fmt::join(unused, ", ")));
  }
  if (log && !unused_security.empty()) {
    log(LogLevel::warning, fmt::format("{}: these security settings exist only in Java, and have no effect here: {}",
                                       draft.file, fmt::join(unused_security, ", ")));
  }
  return {};
}

Result<Properties> translate_file(const std::string& file, std::string_view text, const Log& log) {
  auto lines = parse_property_lines(text, Backslash::literal);
  const bool java = mentions(*lines, kJavaMarks);
  if (java || !mentions(*lines, kLibrdkafkaMarks)) lines = parse_property_lines(text, Backslash::escapes);
  if (!lines) return fail(fmt::format("{}:{}", file, lines.error().message), Error::Kind::usage);

  Draft draft{.file = file};
  for (auto& line : *lines) {
    line.name = format::lower(line.name);
    draft.lines[line.name] = line;  // The last one wins, as it does in Java.
  }
  for (const auto step : {resolve_providers, translate_login, translate_tls, translate_assignors}) {
    LAZARET_TRY(step(draft));
  }
  LAZARET_TRY(keep_the_rest(draft, java, log));
  return std::move(draft.out);
}

}  // namespace
}  // namespace kafka

Result<Properties> read_properties(const std::filesystem::path& file, const Log& log) {
  LAZARET_ASSIGN(const auto text, kafka::read_small_text(file));
  return kafka::translate_file(file, text, log);
}

}  // namespace lazaret
