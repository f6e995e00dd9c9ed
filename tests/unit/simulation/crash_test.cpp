#include "support.hpp"

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Crash : public Simulated {
 protected:
  Verdict crash_on_killer(const Record& record) {
    if (record.value == "killer" || (record.value == "killer when retried" && record.attempt > 1)) sim().crash();
    return record.value == "killer when retried" ? later("not yet") : record.value == "bad" ? reject("bad") : done();
  }

  void start_crashing(const Options& options = {}, const testing::Setup& setup = {}) {
    start(options, [this](const Record& record) { return crash_on_killer(record); }, setup);
  }
};

TEST_F(Crash, OfOneRecordAmongManyQuarantinesItAloneWithinFiveDeaths) {
  start_crashing({.concurrency = 4}, {.partitions = 4});
  send_healthy(60'000);
  const auto killer = send("a", "killer");
  send_healthy(40'000);
  ASSERT_TRUE(sim().settle(2min));
  EXPECT_EQ(quarantined().size(), 1);
  EXPECT_EQ(item(killer).quarantined->failure.failure_class, FailureClass::fatal);
  EXPECT_LE(sim().deaths(), 5);

  // At full speed a commit covers many thousands of records.
  send_healthy(50'000);
  sim().run_for(200ms);
  EXPECT_EQ(handled(), 150'000);
}

TEST_F(Crash, OfARetriedRecordIsFoundToo) {
  start_crashing();
  send("a", "killer when retried");
  traffic(1min, 1, 100ms);
  EXPECT_THAT(quarantined(), ElementsAre(0));
  EXPECT_LE(sim().deaths(), 5);
}

TEST_F(Crash, OfARedrivenRecordIsFoundToo) {
  start_crashing();
  const auto original = send("a", "bad");
  ASSERT_TRUE(sim().settle(5s));
  const auto redriven = sim().redrive(original, {.key = "a", .value = "killer"});
  traffic(1min, 1, 100ms);
  EXPECT_TRUE(item(redriven).quarantined);
  EXPECT_LE(sim().deaths(), 5);
}

TEST_F(Crash, SearchSurvivesTheMoveFromOneConsumerToAnother) {
  start_crashing({}, {.partitions = 3, .consumers = 3});
  send("a", "killer");
  traffic(1min, 10, 100ms);
  EXPECT_EQ(quarantined().size(), 1);
  EXPECT_LE(sim().deaths(), 6);
}

TEST_F(Crash, OnEveryRecordQuarantinesNone) {
  bool broken = true;
  start({}, [&](const Record&) {
    if (broken) sim().crash();
    return done();
  });
  send_healthy(40);
  sim().run_for(30min);
  EXPECT_GT(sim().deaths(), 100);
  broken = false;
  ASSERT_TRUE(sim().settle(2h));
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Crash, FromOutsideBlamesNobody) {
  start_crashing();
  for (int i = 0; i < 20; ++i) {
    traffic(5s, 20, 10ms);
    sim().kill(0);
  }
  ASSERT_TRUE(sim().settle(1min));
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Crash, OfARemoteHandlerIsPinnedOnOneOfTheRecordsInFlight) {
  Time connections_lost_at{};
  start({.concurrency = 8}, [&](const Record& record) {
    if (record.value == "killer") connections_lost_at = sim().now();
    sim().spend(1ms);
    const bool lost = sim().now() < connections_lost_at + 100us;
    return lost ? Verdict({.failure_class = FailureClass::fatal, .reason = "connection lost"}) : done();
  });
  send_healthy(100);
  const auto killer = send("a", "killer");
  send_healthy(1000);
  ASSERT_TRUE(sim().settle(1min));
  EXPECT_THAT(quarantined(), ElementsAre(100));
  EXPECT_EQ(item(killer).calls.size(), 4);
}

using Hang = Simulated;

TEST_F(Hang, ThatObeysTheStopTokenCostsNoProcess) {
  start({.concurrency = 2, .timeout = 1s, .retry = {.delays = {1s, 2s}}}, [&](const Record& record) {
    if (record.value == "loop") sim().spend(1000h);
    return done();
  });
  send("a", "loop");
  traffic(30s, 10, 100ms);
  EXPECT_THAT(quarantined(), ElementsAre(0));
  EXPECT_EQ(item(0).quarantined->failure.type, "deadline");
  EXPECT_EQ(sim().deaths(), 0);
}

TEST_F(Hang, ThatIgnoresTheStopTokenEndsTheProcessAndIsFound) {
  start({.concurrency = 2, .timeout = 1s, .grace = 1s}, [&](const Record& record) {
    if (record.value == "loop") sim().hang();
    return done();
  });
  send("a", "loop");
  traffic(1min, 1, 100ms);
  EXPECT_THAT(quarantined(), ElementsAre(0));
  EXPECT_EQ(sim().deaths(), 3);
}

}  // namespace
}  // namespace lazaret::testing
