#include "kafka/client/admin_dialect.hpp"

#include <fmt/format.h>

#include "kafka/client/admin.hpp"

namespace lazaret::kafka {

std::string grant_command(std::string_view right, std::string_view resources) {
  return fmt::format("kafka-acls.sh --bootstrap-server BROKER --add --allow-principal User:NAME --operation {} {}",
                     right, resources);
}

std::string alter_command(std::string_view topic, std::string_view settings) {
  return fmt::format("kafka-configs.sh --bootstrap-server BROKER --alter --topic {} --add-config {}", topic, settings);
}

const broker::Dialect& Admin::dialect() const {
  static const std::string kSetRetention = alter_command("{topic}", "retention.ms={ms}");
  static const broker::Dialect kKafka{.name = "Kafka",
                                      .reset_offsets = "kafka-consumer-groups.sh --reset-offsets",
                                      .add_replicas = "Give it more with kafka-reassign-partitions.sh",
                                      .set_retention = kSetRetention,
                                      .grant_command = grant_command,
                                      .alter_command = alter_command};
  return kKafka;
}

Result<> Admin::can_redirect(const broker::TopicPartition& /*where*/) {
  return fail("Kafka refuses a commit from outside while it has any", Error::Kind::usage);
}

}  // namespace lazaret::kafka
