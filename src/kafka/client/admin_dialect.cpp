#include "kafka/client/admin.hpp"

namespace lazaret::kafka {

const broker::Dialect& Admin::dialect() const {
  static constexpr broker::Dialect kKafka{
      .name = "Kafka",
      .reset_offsets = "kafka-consumer-groups.sh --reset-offsets",
      .add_replicas = "Give it more with kafka-reassign-partitions.sh",
      .set_retention =
          "kafka-configs.sh --bootstrap-server BROKER --alter --topic {topic} --add-config retention.ms={ms}"};
  return kKafka;
}

Result<> Admin::can_redirect(const broker::TopicPartition& /*where*/) {
  return fail("Kafka refuses a commit from outside while it has any", Error::Kind::usage);
}

}  // namespace lazaret::kafka
