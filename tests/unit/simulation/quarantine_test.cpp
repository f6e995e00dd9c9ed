#include <stdexcept>

#include "support.hpp"

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Quarantine = Simulated;
using Handover = Simulated;

Verdict reject_bad(const Record& record) {
  return record.value.value_or("").starts_with("bad") ? reject("it is bad") : done();
}

TEST_F(Quarantine, TakesARejectedRecordWithoutARetry) {
  start({}, reject_bad);
  send("a");
  const auto bad = send("a", "bad");
  send("a");
  ASSERT_TRUE(sim().settle(5s));
  EXPECT_THAT(quarantined(), ElementsAre(1));
  EXPECT_EQ(item(bad).calls.size(), 1);
  EXPECT_EQ(item(bad).quarantined->failure.reason, "it is bad");
  EXPECT_EQ(sim().committed(), 3);
}

TEST_F(Quarantine, HoldsTheCommitWhileItsWriteFailsAndRecoversByItself) {
  start({}, reject_bad);
  sim().refuse_writes(1min);
  send_healthy(2);
  send("a", "bad");
  send_healthy(5);
  sim().run_for(50s);
  EXPECT_EQ(sim().committed(), 2);
  EXPECT_EQ(handled(), 7);
  EXPECT_EQ(sim().status().partitions.at(0).blocked, "the broker refused the write");
  EXPECT_THAT(log, HasSubstr("topic[0] is blocked at offset 2"));

  ASSERT_TRUE(sim().settle(20s));
  EXPECT_THAT(quarantined(), ElementsAre(2));
  EXPECT_THAT(sim().status().partitions.at(0).blocked, IsEmpty());
}

TEST_F(Quarantine, LosesNothingToAKillWhileItsWriteFails) {
  start({}, reject_bad);
  sim().refuse_writes(10s);
  send("a", "bad");
  send_healthy(5);
  sim().run_for(5s);
  sim().kill(0);
  ASSERT_TRUE(sim().settle(1min));
  EXPECT_THAT(quarantined(), ElementsAre(0));
}

TEST_F(Quarantine, ThatIsBlockedForLongStopsOnlyItsOwnPartitionAndStaysInBudget) {
  start({.memory_budget = 1U << 20U}, reject_bad, {.partitions = 2});
  sim().refuse_writes(1min);
  for (int i = 0; i < 20'000; ++i) {
    sim().produce({.value = "bad" + std::string(200, '.')}, {.partition = 0});
    sim().produce({.value = "ok"}, {.partition = 1});
  }
  sim().run_for(30s);
  EXPECT_EQ(sim().committed(0), 0);
  EXPECT_EQ(sim().committed(1), 20'000);
  ASSERT_TRUE(sim().settle(2min));
  EXPECT_EQ(quarantined().size(), 20'000);
}

TEST_F(Quarantine, SplitsARecordThatDoesNotFit) {
  start({}, reject_bad, {.max_record_bytes = 2000});
  const Message large{
      .key = std::string(3000, 'k'), .value = "bad" + std::string(50'000, 'v'), .headers = {{"h", std::nullopt}}};
  sim().produce(large);
  ASSERT_TRUE(sim().settle(5s));
  EXPECT_EQ(item(0).quarantined->message, large);
}

TEST_F(Quarantine, CountsManyAttemptsWithoutTheRecordGrowing) {
  // Two uncut error texts would not fit.
  start({.retry = {.delays = {1s}, .max_attempts = 300}}, [](const Record&) { return retry(std::string(10'000, 'e')); },
        {.max_record_bytes = 3000});
  send("a", "bad");
  ASSERT_TRUE(sim().settle(10min));
  EXPECT_EQ(item(0).calls.size(), 300);
  EXPECT_EQ(item(0).quarantined->attempts, 300);
  EXPECT_EQ(item(0).quarantined->failure.reason.size(), 2048);
  EXPECT_FALSE(item(0).oversized);
}

TEST_F(Quarantine, FollowsTheExceptionRules) {
  start({.retry = {.max_attempts = 2, .exceptions = {on<std::logic_error>(FailureClass::data)}},
         .stack_of_exception = [] { return "the stack"; }},
        [](const Record& record) -> Verdict {
          if (record.value == "data") throw std::invalid_argument("no such member");
          throw std::runtime_error("a bug");
        });
  send("a", "data");
  send("b", "bug");
  ASSERT_TRUE(sim().settle(10s));
  EXPECT_EQ(item(0).calls.size(), 1);
  EXPECT_EQ(item(0).quarantined->failure.type, "std::invalid_argument");
  EXPECT_EQ(item(1).calls.size(), 2);
  EXPECT_EQ(item(1).quarantined->failure.failure_class, FailureClass::program);
  EXPECT_EQ(item(1).quarantined->failure.stack, "the stack");
}

TEST_F(Quarantine, TakesOnlyTheBadRecordOfABatch) {
  std::size_t largest = 0;
  start({}, raw_batch([&](std::span<const Record> batch) {
          largest = std::max(largest, batch.size());
          return std::ranges::any_of(batch, [](const Record& record) { return record.value == "bad"; }) ? reject("bad")
                                                                                                        : done();
        }));
  for (int i = 0; i < 500; ++i) send(std::to_string(i % 7), i == 123 ? "bad" : "ok");
  ASSERT_TRUE(sim().settle(5s));
  EXPECT_EQ(largest, 500);
  EXPECT_THAT(quarantined(), ElementsAre(123));
  EXPECT_EQ(handled(), 499);
}

TEST_F(Quarantine, TakesADroppedCompletionForAFailure) {
  start({.retry = {.max_attempts = 1}}, raw_async([](const Record& record, Completion complete) {
          if (record.value == "ok") complete(done());
        }));
  send("a", "dropped");
  send("a");
  ASSERT_TRUE(sim().settle(5s));
  EXPECT_EQ(item(0).quarantined->failure.reason, "the handler dropped its completion");
  EXPECT_TRUE(item(1).handled());
}

TEST_F(Quarantine, GoesOnThroughASurgeButSaysSoOnce) {
  start({}, reject_bad);
  for (int i = 0; i < 5000; ++i) send(std::to_string(i), i % 2 == 0 ? "bad" : "ok");
  ASSERT_TRUE(sim().settle(10s));
  EXPECT_EQ(quarantined().size(), 2500);
  EXPECT_THAT(log, HasSubstr("surge: 50%"));
  EXPECT_LE(std::ranges::count(log, '\n'), 3);
}

TEST_F(Quarantine, PausesInASurgeWhenAskedTo) {
  start({.retry = {.pause_above = 20}}, reject_bad);
  send_healthy(2000);
  for (int i = 0; i < 50'000; ++i) send(std::to_string(i), "bad");
  sim().run_for(1min);
  EXPECT_EQ(sim().status().flow, Flow::paused);
  EXPECT_THAT(sim().status().why, HasSubstr("rejected"));
  EXPECT_LT(quarantined().size(), 2500);
}

TEST_F(Handover, NeitherCommitsNorChargesACallThatOutlastsTheGraceTime) {
  bool slow = true;
  start({.grace = 2s}, [&](const Record& record) {
    if (record.value == "slow" && std::exchange(slow, false)) sim().spend(1h);
    return done();
  });
  send("a");
  const auto interrupted = send("a", "slow");
  sim().run_for(1s);
  sim().restart(0);
  sim().run_for(2100ms);
  EXPECT_EQ(sim().committed(), 1);
  ASSERT_TRUE(sim().settle(10s));
  ASSERT_EQ(item(interrupted).calls.size(), 2);
  EXPECT_EQ(item(interrupted).calls[1].attempt, 1);
  EXPECT_EQ(sim().deaths(), 0);
}

TEST_F(Handover, OutlivesCommitsThatARebalanceRefuses) {
  start({}, reject_bad, {.partitions = 4, .consumers = 2});
  traffic(2s, 10, 10ms);
  sim().refuse_commits(1s);
  sim().restart(1);
  traffic(5s, 10, 10ms);
  ASSERT_TRUE(sim().settle(10s));
  EXPECT_EQ(sim().deaths(), 0);
  for (const auto& each : sim().trace().items) ASSERT_EQ(each.calls.size(), 1);
}

TEST_F(Handover, OfHealthyTrafficLeavesNothingInTheRetryLog) {
  start({.concurrency = 8}, [&](const Record& record) {
    sim().spend(1ms * (1 + (record.offset % 5)));
    return done();
  });
  for (int i = 0; i < 20'000; ++i) send(std::to_string(i * i % 31));
  sim().run_for(500ms);
  sim().restart(0);
  while (!sim().status().partitions.empty()) sim().run_for(1ms);
  EXPECT_EQ(sim().committed(), handled());
  EXPECT_TRUE(std::ranges::none_of(sim().trace().items, &Trace::Item::waiting));
}

TEST_F(Handover, MovesRecordsThatWereOvertakenToTheRetryLog) {
  start({.concurrency = 2}, [&](const Record& record) {
    if (record.key == "slow") sim().spend(900ms);
    return done();
  });
  for (int i = 0; i < 10; ++i) send("slow");
  send_healthy(100);
  sim().run_for(500ms);
  sim().restart(0);
  while (!sim().status().partitions.empty()) sim().run_for(1ms);
  EXPECT_EQ(sim().committed(), 110);
  ASSERT_TRUE(sim().settle(30s));
  for (const auto& each : sim().trace().items) ASSERT_EQ(each.calls.size(), 1);
}

}  // namespace
}  // namespace lazaret::testing
