#include <gmock/gmock.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include "kafka/client/client.hpp"
#include "kafka/client/connect.hpp"

namespace lazaret::kafka {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Properties, ThatBreakAPromiseAreRefusedUnderEveryName) {
  for (const char* name : {"acks", "topic.acks", "request.required.acks", "enable.idempotence"}) {
    EXPECT_THAT(check_properties({{name, "0"}}).error().message, HasSubstr(name));
  }
  EXPECT_TRUE(check_properties({{"acks", "all"}, {"enable.auto.commit", "FALSE"}}));
}

TEST(Properties, NeverPrintASecret) {
  const auto refused = Client::create({.brokers = "127.0.0.1:1", .user = {{"sasl.jaas.config", "password=hunter2"}}});
  EXPECT_THAT(refused.error().message, testing::AllOf(HasSubstr("sasl.jaas.config"), Not(HasSubstr("hunter2"))));
}

TEST(Cluster, WaitsForAGroupsCoordinatorWhileItMoves) {
  const auto host = Client::create({.brokers = "127.0.0.1:1"}).value();
  const Handle<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> mock(rd_kafka_mock_cluster_new(host->get(), 2));
  rd_kafka_mock_topic_create(mock.get(), "orders", 1, 1);
  const auto cluster = connect(rd_kafka_mock_cluster_bootstraps(mock.get()), {}, {}).value();
  const broker::TopicPartition orders{"orders", 0};

  constexpr std::int16_t kOffsetCommit = 8;
  constexpr std::int16_t kOffsetFetch = 9;
  for (const std::int16_t request : {kOffsetCommit, kOffsetFetch}) {
    rd_kafka_mock_push_request_errors(mock.get(), request, 2, RD_KAFKA_RESP_ERR_NOT_COORDINATOR,
                                      RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE);
  }

  const auto moved = cluster->move_offsets("billing", {{orders, {.offset = 7}}});
  ASSERT_TRUE(moved) << moved.error().message;
  const auto commits = cluster->committed("billing", {&orders, 1});
  ASSERT_TRUE(commits) << commits.error().message;
  EXPECT_EQ(commits->front().value().offset, 7);
}

}  // namespace
}  // namespace lazaret::kafka
