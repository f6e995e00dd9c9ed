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

TEST(Cluster, FollowsAGroupsCoordinatorWhenItMoves) {
  const auto host = Client::create({.brokers = "127.0.0.1:1"}).value();
  const Handle<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> mock(rd_kafka_mock_cluster_new(host->get(), 2));
  rd_kafka_mock_topic_create(mock.get(), "orders", 1, 1);
  const auto cluster = connect(rd_kafka_mock_cluster_bootstraps(mock.get()), {}, {}).value();
  const broker::TopicPartition orders{"orders", 0};

  for (const std::int64_t offset : {1, 2}) {
    rd_kafka_mock_coordinator_set(mock.get(), "group", "billing", 1);
    const auto moved = cluster->move_offsets("billing", {{orders, {.offset = offset}}});
    ASSERT_TRUE(moved) << moved.error().message;
    rd_kafka_mock_coordinator_set(mock.get(), "group", "billing", 2);
    const auto commits = cluster->committed("billing", {&orders, 1});
    ASSERT_TRUE(commits) << commits.error().message;
    EXPECT_EQ(commits->front().value().offset, offset);
  }
}

}  // namespace
}  // namespace lazaret::kafka
