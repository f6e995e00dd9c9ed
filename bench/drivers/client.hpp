#pragma once

#include <librdkafka/rdkafka.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "arguments.hpp"

namespace bench {

using Client = std::unique_ptr<rd_kafka_t, decltype(&rd_kafka_destroy)>;

/// A plain librdkafka client. Properties on the command line override the given ones.
inline Client plain_client(rd_kafka_type_t type, const Arguments& arguments, lazaret::Properties properties) {
  properties["bootstrap.servers"] = arguments.text("brokers");
  for (const auto& [name, value] : arguments.properties()) properties[name] = value;

  std::array<char, 512> error{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(), error.size()) != RD_KAFKA_CONF_OK) {
      throw std::invalid_argument(error.data());
    }
  }
  Client client(rd_kafka_new(type, conf, error.data(), error.size()), rd_kafka_destroy);
  if (!client) throw std::runtime_error(error.data());
  return client;
}

}  // namespace bench
