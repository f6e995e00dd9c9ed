#include "server/scene.hpp"

#include <gtest/gtest.h>

namespace lazaret::server {
namespace {

using namespace std::chrono_literals;

/// The seconds between the points of the last `span`, after a look every `interval` for `uptime`.
std::int64_t step_shown(Duration interval, Duration uptime, Duration span) {
  Scene scene;
  const Time end{1000h};
  for (Time at = end - uptime; at <= end; at += interval)
    scene.set_readings({watch::Reading{.seen = {.group = "billing"}, .lag = 1}}, at);
  const auto points = scene.history({}, end - span);
  EXPECT_LE(points.at(0).at, end - std::min(uptime, span) + 4min);
  EXPECT_EQ(points.back().at, end);
  return (points.at(1).at - points.at(0).at) / 1s;
}

TEST(Scene, ShowsTheFinestPointsThatCoverTheSpan) {
  EXPECT_EQ(step_shown(1s, 5min, 1h), 1);
  EXPECT_EQ(step_shown(1s, 30min, 1h), 10);
  EXPECT_EQ(step_shown(1s, 30min, 24h), 10);
  EXPECT_EQ(step_shown(2s, 2h, 1h), 10);
  EXPECT_EQ(step_shown(10s, 2h, 1h), 10);
  EXPECT_EQ(step_shown(10s, 2h, 24h), 240);
  EXPECT_EQ(step_shown(1min, 2h, 24h), 60);
}

}  // namespace
}  // namespace lazaret::server
