#include "kafka/log/sweep.hpp"

#include <gtest/gtest.h>

namespace lazaret::kafka {
namespace {

using namespace std::chrono_literals;

constexpr Time kSweepStart{1h};
constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

TEST(Sweep, GoesOnForwardAndRestsBeforeItTurnsBack) {
  Sweep sweep;
  sweep.want(100, 1);
  sweep.want(900, 2);
  ASSERT_EQ(sweep.begin_load(kSweepStart, 1), 100);
  EXPECT_TRUE(sweep.arrive(100));
  EXPECT_FALSE(sweep.count(kMebibyte, false, kMebibyte)) << "a long gap ends the load";
  EXPECT_TRUE(sweep.end_load(200).empty());

  sweep.want(50, 3);
  ASSERT_EQ(sweep.begin_load(kSweepStart, 1), 900);
  EXPECT_TRUE(sweep.arrive(900));
  EXPECT_TRUE(sweep.end_load(901).empty());

  const Time rested = sweep.ready_at(1);
  EXPECT_GT(rested, kSweepStart);
  EXPECT_LE(rested, kSweepStart + 1s);
  EXPECT_EQ(sweep.begin_load(rested, 1), 50);
}

TEST(Sweep, MissesOnlyWhatWasWantedBeforeTheLoadBegan) {
  Sweep sweep;
  sweep.want(10, 1);
  ASSERT_EQ(sweep.begin_load(kSweepStart, 1), 10);
  sweep.want(11, 2);

  const auto missing = sweep.end_load(20);

  ASSERT_EQ(missing.size(), 1);
  EXPECT_EQ(missing.front().id, 1);
  EXPECT_EQ(sweep.size(), 1);
}

}  // namespace
}  // namespace lazaret::kafka
