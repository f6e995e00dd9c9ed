#include <gtest/gtest.h>

#include "format/exposition.hpp"
#include "watch/alerts.hpp"
#include "watch/census.hpp"

namespace lazaret::watch {
namespace {

using namespace std::chrono_literals;

Sighting at(std::optional<std::int64_t> committed, std::int64_t end, std::int32_t partition = 0) {
  return {.group = "billing",
          .where = {.topic = "orders", .partition = partition},
          .committed = committed,
          .extent = broker::Extent{.stable = end, .end = end},
          .held = true,
          .client = "billing-1"};
}

Sighting unheld(Sighting seen) {
  seen.held = false;
  seen.client.clear();
  return seen;
}

/// Surveys once a second, with a window of ten. Every offset from `first_record` on holds a record.
class Tracking : public testing::Test {
 protected:
  std::vector<Reading> watch(int seconds, const std::function<std::vector<Sighting>(int)>& look) {
    for (int second = 0; second < seconds; ++second) {
      tracker.observe(look(second), now += 1s);
      for (const auto& question : tracker.questions()) {
        const std::int64_t offset = std::max(question.range.begin, first_record);
        tracker.answer(question,
                       offset < question.range.end ? Head{.record = broker::StoredRecord{.offset = offset}} : Head{});
      }
    }
    return tracker.readings();
  }

  Reading steady(int seconds, const Sighting& seen) {
    return watch(seconds, [&](int) { return std::vector{seen}; }).front();
  }

  Tracker tracker{10s};
  Time now{1000h};
  std::int64_t first_record = 0;
};

TEST_F(Tracking, APartitionIsStuckOnlyAfterAWholeWindow) {
  EXPECT_EQ(steady(10, at(5, 9)).status, Diagnosis::unknown);
  const Reading reading = steady(1, at(5, 9));
  EXPECT_EQ(reading.status, Diagnosis::stuck);
  EXPECT_EQ(reading.head_offset, 5);
  EXPECT_EQ(reading.still_for, 10s);
}

TEST_F(Tracking, TheFirstRecordAfterALongQuietIsNotStuck) {
  steady(60, at(5, 5));
  EXPECT_EQ(steady(5, at(5, 7)).status, Diagnosis::ok);
}

TEST_F(Tracking, TheWaitBeginsWithTheRecordAndNotWithAMarkerBeforeIt) {
  first_record = 6;
  steady(4, at(5, 6));
  EXPECT_NE(steady(9, at(5, 8)).status, Diagnosis::stuck);
  EXPECT_EQ(steady(2, at(5, 8)).status, Diagnosis::stuck);
}

TEST_F(Tracking, AConsumerThatHasJustStartedGetsAWindowOfItsOwn) {
  EXPECT_EQ(steady(60, unheld(at(5, 9))).status, Diagnosis::stopped);
  EXPECT_NE(steady(5, at(5, 9)).status, Diagnosis::stuck);
}

TEST_F(Tracking, AConsumerThatKeepsCrashingOnOneRecordIsStuck) {
  for (int life = 0; life < 4; ++life) {
    steady(4, at(5, 9));
    steady(2, unheld(at(5, 9)));
  }
  EXPECT_TRUE(steady(1, unheld(at(5, 9))).was_stuck);
  EXPECT_FALSE(steady(1, unheld(at(6, 9))).was_stuck);
}

TEST_F(Tracking, AnOutageOfTheBrokersCountsAgainstNobody) {
  steady(2, at(5, 9));
  tracker.interrupt();
  now += 1h;
  EXPECT_NE(steady(2, at(5, 9)).status, Diagnosis::stuck);
}

TEST_F(Tracking, AGroupWithoutACommitIsStuckOnlyOnRecordsThatCameWhileItRan) {
  EXPECT_EQ(steady(30, at(std::nullopt, 9)).status, Diagnosis::no_commit);
  EXPECT_EQ(steady(11, at(std::nullopt, 10)).status, Diagnosis::stuck);
}

TEST_F(Tracking, TheTimeToDrainAllowsForWhatIsStillWritten) {
  const auto readings =
      watch(11, [](int second) { return std::vector{unheld(at(30 * second, 1000 + (10 * second)))}; });
  EXPECT_EQ(readings.front().status, Diagnosis::backlog);
  EXPECT_EQ(readings.front().drain, 40s);
}

TEST_F(Tracking, PartitionsWaitTheirTurnBehindABusyOneButNotForEver) {
  const auto look = [position = 0](int) mutable {
    return std::vector{at(++position, 9000), at(1, 9000, 1), at(1, 9000, 2)};
  };
  const std::function<std::vector<Sighting>(int)> looking = look;
  EXPECT_EQ(watch(20, looking).back().status, Diagnosis::backlog);
  EXPECT_EQ(watch(40, looking).back().status, Diagnosis::stuck);
}

TEST(Alerting, LagFiresAtTheThirdSampleAndDoesNotFlap) {
  PartitionRules rules(100);
  std::string firing;
  for (const std::int64_t lag : {101, 101, 0, 101, 101, 101, 0, 101, 0, 0, 0}) {
    firing += std::to_string(rules.check(std::vector{Reading{.seen = at(0, lag), .lag = lag}}).size());
  }
  EXPECT_EQ(firing, "00000111110");
}

TEST(Alerting, AnAlertIsNewsWhenItBeginsSpreadsAndEnds) {
  AlertBook book;
  const auto news = [&](std::set<std::int32_t> partitions) {
    return book.update({{.kind = "stuck", .partitions = std::move(partitions)}}, {}).size();
  };
  EXPECT_EQ(news({1}), 1U);
  EXPECT_EQ(news({1}), 0U);
  EXPECT_EQ(news({1, 2}), 1U);
  EXPECT_EQ(news({2}), 0U);
  EXPECT_EQ(news({1, 2}), 0U);
  EXPECT_EQ(book.update({}, {}).at(0).status, "resolved");
  EXPECT_TRUE(book.update({}, {}).empty());
}

TEST(Alerting, AThousandCausesAreElevenAlertsAndOldOnesAreNone) {
  const Time now{1000h};
  Census census;
  for (int i = 0; i < 1000; ++i)
    census.cases.push_back(
        {.topic = "orders", .cause = std::to_string(i), .count = 1, .first_failure = now, .last_failure = now});
  AlertBook book;
  EXPECT_TRUE(case_alerts(census, 100, book, now + 48h).empty());
  EXPECT_EQ(book.update(case_alerts(census, 100, book, now), now).size(), 11U);
  EXPECT_EQ(case_alerts(census, 100, book, now + 48h).size(), 10U);
}

TEST(Metrics, ALabelStaysText) {
  format::Exposition out;
  out.family("x", "X.");
  out.sample({{"consumergroup", "a\"} 1\n\\\xff"}}, 123456789012);
  EXPECT_TRUE(out.text().ends_with("lazaret_x{consumergroup=\"a\\\"} 1\\n\\\\\\\\xff\"} 123456789012\n")) << out.text();
}

}  // namespace
}  // namespace lazaret::watch
