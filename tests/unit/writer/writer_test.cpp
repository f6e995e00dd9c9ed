// Faults that a real broker cannot be made to give on demand, injected by librdkafka's mock.

#include "kafka/member/writer.hpp"

#include <gtest/gtest.h>
#include <librdkafka/rdkafka_mock.h>

#include <thread>

namespace lazaret::kafka {
namespace {

using namespace std::chrono_literals;
using Outcome = WriteResult::Outcome;

class WriterOnMock : public ::testing::Test, private GroupEvents {
 protected:
  WriterOnMock() { rd_kafka_mock_topic_create(mock_.get(), "loans.quarantine", 1, 1); }

  void refuse_next_write(rd_kafka_resp_err_t code) {
    constexpr std::int16_t kProduce = 0;
    rd_kafka_mock_push_request_errors(mock_.get(), kProduce, 1, code);
  }

  WriteResult write() {
    result_.reset();
    writer_.write({.to = Write::To::quarantine, .message = {.value = "v"}});
    for (; !result_; std::this_thread::sleep_for(5ms)) writer_.poll(*this);
    return *result_;
  }

 private:
  void on_written(PartitionId /*source*/, std::uint64_t /*token*/, const WriteResult& result) override {
    result_ = result;
  }
  void on_assigned(const Assignment& /*assignment*/) override {}
  void on_revoking(std::span<const PartitionId> /*partitions*/, bool /*lost*/) override {}
  void on_committed(std::span<const Result<>> /*results*/) override {}
  void on_log_record(PartitionId /*source*/, const Record& /*record*/) override {}
  void on_log_passed(PartitionId /*source*/, std::int64_t /*offset*/) override {}
  bool on_loaded(PartitionId /*source*/, const Record& /*record*/) override { return true; }
  void on_load_ended(PartitionId /*source*/, std::int64_t /*until*/, std::int64_t /*log_end*/) override {}
  void on_unreadable(PartitionId /*source*/, std::string /*cause*/) override {}
  void on_invalid(PartitionId /*source*/, Error /*error*/) override {}
  void on_error(Error /*error*/) override {}

  Handle<rd_kafka_t, rd_kafka_destroy> host_{rd_kafka_new(RD_KAFKA_PRODUCER, nullptr, nullptr, 0)};
  Handle<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> mock_{rd_kafka_mock_cluster_new(host_.get(), 1)};
  Options options_{.brokers = rd_kafka_mock_cluster_bootstraps(mock_.get()), .log = nullptr};
  Site site_{.options = options_,
             .caller = std::make_shared<LineToCaller>(nullptr, nullptr),
             .topics = {{.quarantine = {.name = "loans.quarantine", .partitions = 1}, .max_record_bytes = 1000}}};
  Writer writer_{site_};
  std::optional<WriteResult> result_;
};

TEST_F(WriterOnMock, ReplacesAProducerThatHasTurnedFatal) {
  ASSERT_EQ(write().outcome, Outcome::stored);
  refuse_next_write(RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER);
  ASSERT_EQ(write().outcome, Outcome::failed);
  ASSERT_EQ(write().outcome, Outcome::failed) << "the broker would take this one, so the producer is dead";

  int failures = 0;
  for (; failures < 50 && write().outcome != Outcome::stored; ++failures) std::this_thread::sleep_for(200ms);
  EXPECT_LT(failures, 50);
}

TEST_F(WriterOnMock, NamesTheMissingRight) {
  refuse_next_write(RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  EXPECT_NE(write().cause.find("the Write right on topic loans.quarantine"), std::string::npos);
}

}  // namespace
}  // namespace lazaret::kafka
