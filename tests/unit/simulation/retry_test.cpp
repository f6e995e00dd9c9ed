#include <map>
#include <stdexcept>

#include "support.hpp"

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using Retry = Simulated;

std::vector<Duration> gaps(const Trace::Item& item) {
  std::vector<Duration> between;
  for (std::size_t i = 1; i < item.calls.size(); ++i) between.push_back(item.calls[i].start - item.calls[i - 1].end);
  return between;
}

auto about(Duration delay) { return ::testing::AllOf(::testing::Ge(delay), ::testing::Le((delay * 11 / 10) + 60ms)); }

TEST_F(Retry, IsQuickTwiceAndThenFollowsTheDelays) {
  start({}, [](const Record& record) { return record.attempt <= 8 ? retry("busy") : done(); });
  send("a");
  ASSERT_TRUE(sim().settle(3h));
  EXPECT_THAT(gaps(item(0)), ElementsAre(about(10ms), about(20ms), about(1s), about(10s), about(1min), about(10min),
                                         about(1h), about(1h)));
  const Status status = sim().status();
  EXPECT_EQ(status.first.failed, 1);
  EXPECT_EQ(status.quick.failed, 2);
  EXPECT_EQ(status.levels.at(0).failed, 1);
  EXPECT_EQ(status.levels.at(4).failed, 1);
  EXPECT_EQ(status.levels.at(4).succeeded, 1);
}

TEST_F(Retry, BacksOffByTheClassOfEachFailureUnderOneBudget) {
  start({.retry = {.max_attempts = 5}}, [](const Record& record) -> Verdict {
    if (record.attempt % 2 == 0) throw std::runtime_error("a bug");
    return later("not yet", 5s);
  });
  send("a", "bad");
  ASSERT_TRUE(sim().settle(1h));
  EXPECT_THAT(gaps(item(0)), ElementsAre(about(5s), about(20s), about(1min), about(20min)));
  EXPECT_EQ(item(0).quarantined->failure.failure_class, FailureClass::overload);
}

TEST_F(Retry, EndsAtOnceWhenATimeoutTurnsIntoARejection) {
  start({.timeout = 1s}, [&](const Record& record) {
    if (record.attempt <= 3) sim().spend(1h);
    return reject("no such member");
  });
  send("a", "bad");
  ASSERT_TRUE(sim().settle(1min));
  EXPECT_EQ(item(0).calls.size(), 4);
  EXPECT_EQ(item(0).quarantined->failure.failure_class, FailureClass::data);
}

TEST_F(Retry, LetsOtherKeysAndTheCommitGoOnAndKeepsItsOwnKeyInOrder) {
  start({}, [](const Record& record) { return record.offset == 0 && record.attempt <= 2 ? later("not yet") : done(); });
  for (int i = 0; i < 10; ++i) {
    send("a");
    send_healthy(1);
  }
  sim().run_for(3s);
  EXPECT_EQ(handled(), 10);
  EXPECT_EQ(sim().committed(), 20);
  EXPECT_EQ(sim().status().partitions.at(0).waiting, 10);
  ASSERT_TRUE(sim().settle(1min));
  EXPECT_EQ(handled(), 20);
}

TEST_F(Retry, HoldsThePartitionUnderPartitionOrdering) {
  start({.ordering = Ordering::partition, .concurrency = 4},
        [](const Record& record) { return record.offset == 0 && record.attempt == 1 ? later("not yet") : done(); });
  send_healthy(10);
  sim().run_for(900ms);
  EXPECT_EQ(handled(), 0);
  ASSERT_TRUE(sim().settle(5s));
}

TEST_F(Retry, HoldsNothingWithoutOrderingOrWithoutAKey) {
  const auto first_fails = [](const Record& record) { return record.offset == 0 ? later("never") : done(); };
  for (const bool keyed : {true, false}) {
    start({.ordering = keyed ? Ordering::none : Ordering::key}, first_fails);
    for (int i = 0; i < 10; ++i) sim().produce({.key = keyed ? std::optional("a") : std::nullopt});
    sim().run_for(500ms);
    EXPECT_EQ(handled(), 9);
  }
}

TEST_F(Retry, KeepsCountsAndDueTimesThroughKillsAndRebalances) {
  start({.retry = {.delays = {20s}, .max_attempts = 8}}, [](const Record&) { return later("never"); },
        {.consumers = 2});
  send("a", "bad");
  for (int round = 0; round < 8; ++round) {
    sim().run_for(17s);
    for (const std::size_t consumer : {0, 1}) round % 2 == 0 ? sim().kill(consumer) : sim().restart(consumer);
  }
  ASSERT_TRUE(sim().settle(5min));
  EXPECT_EQ(item(0).calls.size(), 8);
  EXPECT_THAT(gaps(item(0)), ::testing::Each(::testing::Ge(20s)));
}

TEST_F(Retry, KeepsALongChainOutOfMemoryAndBringsItBackInOrder) {
  bool mended = false;
  start({.memory_budget = 1U << 20U},
        [&](const Record& record) { return record.key == "a" && !mended ? later("no") : done(); });
  for (int i = 0; i < 20'000; ++i)
    sim().produce({.key = i % 10 == 0 ? std::to_string(i) : "a", .value = std::string(500, '.')});
  sim().run_for(20s);
  EXPECT_EQ(handled(), 2000);
  EXPECT_EQ(sim().committed(), 20'000);
  sim().kill(0);
  mended = true;
  ASSERT_TRUE(sim().settle(5min));
  EXPECT_EQ(handled(), 20'000);
}

TEST_F(Retry, GoesOutAtTheLevelsRateWhileFreshRecordsKeepMoving) {
  constexpr int kRetries = 100'000;
  start({.retry = {.delays = {1s}, .rates = {5000}}}, [](const Record& record) {
    return record.value == "once" && record.attempt == 1 ? later("not yet", 5s) : done();
  });
  for (int i = 0; i < kRetries; ++i) {
    send(std::to_string(i), "once");
    send_healthy(1);
  }
  sim().run_for(10s);
  const auto fresh = send("fresh");
  ASSERT_TRUE(sim().settle(1min));
  EXPECT_LT(item(fresh).calls.at(0).start - item(fresh).produced_at, 100ms);

  std::map<std::chrono::sys_seconds, int> each_second;
  for (const auto& each : sim().trace().items) {
    if (each.calls.size() > 1) ++each_second[std::chrono::floor<std::chrono::seconds>(each.calls[1].start)];
  }
  EXPECT_THAT(each_second, ::testing::Each(::testing::Pair(::testing::_, ::testing::Le(5500))));
  EXPECT_LE(each_second.size(), (kRetries / 5000) + 5);
}

TEST_F(Retry, TakesBackWhatWaitsBehindASlowCall) {
  start({.concurrency = 2}, [&](const Record& record) {
    if (record.offset == 5000) sim().spend(20s);
    return done();
  });
  send_healthy(10'000);
  sim().run_for(2s);
  EXPECT_EQ(sim().status().handled, 9999);
  EXPECT_EQ(sim().committed(), 5000);
}

}  // namespace
}  // namespace lazaret::testing
