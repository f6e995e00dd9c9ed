#include "format/dead_letter_layouts.hpp"

#include <array>

namespace lazaret::format {
namespace {

constexpr std::string_view kSpringBookkeeping =
    "kafka_dlt-* kafka_original-* kafka_exception-* kafka_key-exception-* retry_topic-* kafka_deliveryAttempt "
    "springDeserializerException*";
constexpr std::string_view kSmallRyeBookkeeping = "dead-letter-* delayed-retry-* deserialization-failure-*";

constexpr auto kLayouts = std::to_array<Layout>({
    {.format = "spring-retry",
     .topic = "kafka_original-topic",
     .partition = "kafka_original-partition",
     .offset = "kafka_original-offset",
     .timestamp = "kafka_original-timestamp",
     .group = "kafka_dlt-original-consumer-group",
     .type = "kafka_exception-cause-fqcn kafka_exception-fqcn kafka_key-exception-fqcn",
     .reason = "kafka_exception-message kafka_key-exception-message",
     .stack = "kafka_exception-stacktrace kafka_key-exception-stacktrace",
     .attempts = "retry_topic-attempts",
     .bookkeeping = kSpringBookkeeping,
     .binary = true,
     .counts_next_attempt = true},
    {.format = "spring",
     .topic = "kafka_dlt-original-topic",
     .partition = "kafka_dlt-original-partition",
     .offset = "kafka_dlt-original-offset",
     .timestamp = "kafka_dlt-original-timestamp",
     .group = "kafka_dlt-original-consumer-group",
     .type = "kafka_dlt-exception-cause-fqcn kafka_dlt-exception-fqcn kafka_dlt-key-exception-fqcn",
     .reason = "kafka_dlt-exception-message kafka_dlt-key-exception-message",
     .stack = "kafka_dlt-exception-stacktrace kafka_dlt-key-exception-stacktrace",
     .attempts = "kafka_deliveryAttempt",
     .bookkeeping = kSpringBookkeeping,
     .binary = true},
    {.format = "spring-cloud-stream",
     .topic = "x-original-topic",
     .partition = "x-original-partition",
     .offset = "x-original-offset",
     .timestamp = "x-original-timestamp",
     .type = "x-exception-fqcn",
     .reason = "x-exception-message",
     .stack = "x-exception-stacktrace",
     .bookkeeping = "x-original-topic x-original-partition x-original-offset x-original-timestamp* x-exception-*",
     .binary = true},
    {.format = "connect",
     .topic = "__connect.errors.topic",
     .partition = "__connect.errors.partition",
     .offset = "__connect.errors.offset",
     .group = "__connect.errors.connector.name",
     .group_prefix = "connect-",
     .type = "__connect.errors.exception.class.name",
     .reason = "__connect.errors.exception.message",
     .stack = "__connect.errors.exception.stacktrace",
     .decoder = "__connect.errors.class.name",
     .bookkeeping = "__connect.errors.*"},
    {.format = "streams",
     .topic = "__streams.errors.topic",
     .partition = "__streams.errors.partition",
     .offset = "__streams.errors.offset",
     .type = "__streams.errors.exception",
     .reason = "__streams.errors.message",
     .stack = "__streams.errors.stacktrace",
     .bookkeeping = "__streams.errors.*"},
    {.format = "share-group",
     .topic = "__dlq.errors.topic",
     .partition = "__dlq.errors.partition",
     .offset = "__dlq.errors.offset",
     .group = "__dlq.errors.group",
     .reason = "__dlq.errors.message",
     .attempts = "__dlq.errors.delivery.count",
     .bookkeeping = "__dlq.errors.*"},
    // SmallRye puts its new headers before the old ones.
    {.format = "smallrye",
     .topic = "delayed-retry-topic dead-letter-topic deserialization-failure-topic",
     .partition = "delayed-retry-partition dead-letter-partition",
     .offset = "delayed-retry-offset dead-letter-offset",
     .timestamp = "delayed-retry-original-timestamp",
     .type = "dead-letter-exception-class-name delayed-retry-exception-class-name",
     .reason = "dead-letter-reason delayed-retry-reason deserialization-failure-reason",
     .stack = "dead-letter-cause delayed-retry-cause deserialization-failure-cause",
     .attempts = "delayed-retry-count",
     .decoder = "deserialization-failure-deserializer",
     .bookkeeping = kSmallRyeBookkeeping,
     .origin_copy = Copy::last,
     .error_copy = Copy::first},
    {.format = "karafka",
     .topic = "source_topic original_topic",
     .partition = "source_partition original_partition",
     .offset = "source_offset original_offset",
     .group = "source_consumer_group original_consumer_group",
     .attempts = "source_attempts original_attempts",
     .key = "original_key",
     .bookkeeping = "source_topic source_partition source_offset source_consumer_group source_attempts source_trace_id "
                    "original_topic original_partition original_offset original_consumer_group original_attempts "
                    "original_key"},
    {.format = "kpipe",
     .topic = "x-dlq-source-topic",
     .partition = "x-dlq-source-partition",
     .offset = "x-dlq-source-offset",
     .timestamp = "x-dlq-source-timestamp",
     .type = "x-dlq-exception-class",
     .reason = "x-dlq-exception-message",
     .bookkeeping = "x-dlq-*"},
    {.format = "plain",
     .topic = "original-topic",
     .partition = "original-partition",
     .offset = "original-offset",
     .group = "original-group original-consumer-group",
     .reason = "reason",
     .failed_at = "quarantined-at",
     .bookkeeping = "original-topic original-partition original-offset original-group original-consumer-group "
                    "quarantined-at reason",
     .origin_copy = Copy::last},
});

}  // namespace

std::span<const Layout> layouts() { return kLayouts; }

}  // namespace lazaret::format
