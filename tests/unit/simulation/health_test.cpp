#include <random>
#include <stdexcept>

#include "support.hpp"

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Outage = Simulated;
using Conviction = Simulated;

TEST_F(Outage, QuarantinesNothingSendsAFewProbesAndRampsBack) {
  bool down = false;
  int calls = 0;
  start({.concurrency = 8},
        [&](const Record&) {
          ++calls;
          return down ? retry("connection refused") : done();
        },
        {.partitions = 4});
  traffic(5s, 100, 100ms);
  down = true;
  traffic(5s, 100, 100ms);
  EXPECT_EQ(sim().status().flow, Flow::outage);
  EXPECT_THAT(sim().status().why, HasSubstr("connection refused"));
  calls = 0;
  traffic(10min, 100, 100ms);
  EXPECT_LE(calls, 5 * 600);
  EXPECT_GE(calls, 600);

  down = false;
  calls = 0;
  sim().run_for(1s);
  EXPECT_EQ(sim().status().flow, Flow::ramping);
  EXPECT_LT(calls, 500);
  ASSERT_TRUE(sim().settle(1min));
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Outage, IsNotMistakenForLongWhenManyRecordsInARowThrow) {
  start({}, [](const Record& record) -> Verdict {
    if (record.value == "bad") throw std::runtime_error("a bug");
    return done();
  });
  send_healthy(100);
  for (int i = 0; i < 1000; ++i) send("bad-" + std::to_string(i), "bad");
  send_healthy(5);
  sim().run_for(30s);
  EXPECT_EQ(handled(), 105);
  EXPECT_EQ(sim().status().flow, Flow::normal);
}

TEST_F(Outage, OfHoursQuarantinesNothingOnAQuietTopic) {
  for (const bool hangs : {false, true}) {
    bool down = false;
    start({}, [&](const Record&) {
      if (down && hangs) sim().spend(1h);
      return down ? retry("refused") : done();
    });
    for (int minute = 0; minute < 240; ++minute) {
      down = minute >= 30 && minute < 210;
      send(std::to_string(minute % 5));
      sim().run_for(1min);
    }
    ASSERT_TRUE(sim().settle(3h));
    EXPECT_THAT(quarantined(), IsEmpty());
    EXPECT_THAT(log, HasSubstr("past its retry budget"));
  }
}

TEST_F(Outage, OfOneShardInFourLetsTheOthersGoOn) {
  bool down = true;
  start({}, [&](const Record& record) {
    return down && std::stoi(std::string(*record.key)) % 4 == 0 ? retry("shard 0") : done();
  });
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed): the same run every time.
  std::size_t on_other_shards = 0;
  for (int i = 0; i < 7200; ++i) {
    const auto key = random() % 2000;
    on_other_shards += key % 4 == 0 ? 0 : 1;
    send(std::to_string(key));
    sim().run_for(1s);
  }
  EXPECT_EQ(handled(), on_other_shards);
  down = false;
  ASSERT_TRUE(sim().settle(2h));
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Outage, OfTheHandlerItselfChargesNothing) {
  bool down = true;
  start({.retry = {.max_attempts = 1}}, [&](const Record&) {
    return down ? Verdict({.failure_class = FailureClass::down, .reason = "refused"}) : done();
  });
  send("a");
  sim().run_for(1min);
  down = false;
  ASSERT_TRUE(sim().settle(5s));
  EXPECT_EQ(item(0).calls.back().attempt, 1);
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Conviction, FindsExactlyTheBadRecordsBehindAFlakyDependency) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed): the same run every time.
  start({.concurrency = 4},
        [&](const Record& record) { return record.value == "bad" || random() % 2 == 0 ? retry("flaky") : done(); });
  std::vector<std::int64_t> bad;
  for (int i = 0; i < 100'000; ++i) {
    if (i % 10'000 == 77) bad.push_back(i);
    send(std::to_string(i), i % 10'000 == 77 ? "bad" : "ok");
  }
  ASSERT_TRUE(sim().settle(30h));
  EXPECT_EQ(quarantined(), bad);
}

TEST_F(Conviction, ComesWithTheEndOfTheBudgetAmongHealthyNeighbours) {
  start({}, [](const Record& record) { return record.value == "bad" ? retry("no") : done(); });
  send("a", "bad");
  traffic(2min, 1, 1s);
  ASSERT_TRUE(sim().settle(2h));
  EXPECT_EQ(item(0).quarantined->attempts, 8);
  EXPECT_THAT(item(0).quarantined->why, HasSubstr("other records succeeded"));
}

TEST_F(Conviction, WaitsForTheMaximumAgeWithoutEvidence) {
  start({.retry = {.max_age = 5h}}, [](const Record&) { return retry("no"); });
  send("a", "bad");
  sim().run_for(5h - 1s);
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_THAT(log, HasSubstr("nothing has succeeded"));
  sim().run_for(5s);
  EXPECT_THAT(quarantined(), ElementsAre(0));
}

}  // namespace
}  // namespace lazaret::testing
