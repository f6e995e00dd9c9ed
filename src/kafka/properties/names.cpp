#include "kafka/properties/names.hpp"

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <array>
#include <memory>

#include "format/words.hpp"

namespace lazaret::kafka {

std::string usual_name(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kAliases{{
      {"metadata.broker.list", "bootstrap.servers"},
      {"sasl.mechanisms", "sasl.mechanism"},
      {"request.required.acks", "acks"},
      {"queue.buffering.max.ms", "linger.ms"},
      {"compression.codec", "compression.type"},
      {"fetch.message.max.bytes", "max.partition.fetch.bytes"},
      {"max.in.flight", "max.in.flight.requests.per.connection"},
  }};
  for (const auto& [alias, usual] : kAliases) {
    if (name == alias) return std::string(usual);
  }
  return std::string(name);
}

bool is_secret(std::string_view name) {
  static constexpr std::array kMarks{"password", "passphrase", "secret", ".pem", ".config", "extensions", "kinit"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return name.contains(mark); });
}

Result<> check_property(const std::string& name, const std::string& value) {
  if (name == "plugin.library.paths") return {};  // Setting it would load the plugins.
  if (value.contains('\0')) return fail(fmt::format("{} holds a NUL character", name), Error::Kind::usage);
  if (name == "sasl.jaas.config" || name.starts_with("ssl.truststore.")) {
    return fail(fmt::format("{} is a Java setting; put it in a file and give that with -F", name), Error::Kind::usage);
  }
  const std::unique_ptr<rd_kafka_conf_t, decltype(&rd_kafka_conf_destroy)> conf(rd_kafka_conf_new(),
                                                                                rd_kafka_conf_destroy);
  std::array<char, 512> why{};
  const auto result = rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), why.data(), why.size());
  if (result == RD_KAFKA_CONF_OK) return {};
  if (result == RD_KAFKA_CONF_UNKNOWN) {
    return fail(fmt::format("{} is not a setting of the Kafka client", name), Error::Kind::not_found);
  }
  return fail(is_secret(name) ? fmt::format("the value of {} is refused", name) : std::string(format::trim(why.data())),
              Error::Kind::usage);
}

}  // namespace lazaret::kafka
