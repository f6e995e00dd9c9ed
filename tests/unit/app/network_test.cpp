#include "server/access/network.hpp"

#include <gtest/gtest.h>

#include "../../support/mutate.hpp"

namespace lazaret::access {
namespace {

TEST(Network, HoldsExactlyItsRange) {
  const auto range = *Network::parse("10.0.4.0/23");
  EXPECT_TRUE(range.holds("10.0.5.255"));
  EXPECT_TRUE(range.holds("::ffff:10.0.4.1"));
  EXPECT_FALSE(range.holds("10.0.6.0"));
  EXPECT_FALSE(range.holds("10.0.3.255"));
  EXPECT_TRUE(Network::parse("fd00::/8")->holds("fd12::1"));
  EXPECT_FALSE(Network::parse("0.0.0.0/0")->holds("fd12::1"));
  for (const auto* bad : {"", "proxy", "10.0.0", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "::/129"})
    EXPECT_FALSE(Network::parse(bad)) << bad;
}

TEST(Network, OnlyLoopbackIsLoopback) {
  for (const auto* near : {"LocalHost:1", "127.9.9.9:1", "[::1]:1"}) EXPECT_TRUE(is_loopback(host_of(near))) << near;
  for (const auto* far : {":1", "0.0.0.0:1", "[::]:1", "127.0.0.1.example.com:1", "localhost.example.com"})
    EXPECT_FALSE(is_loopback(host_of(far))) << far;
}

TEST(Network, NoMutatedNameIsTakenForAnAddress) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 20'000; ++i) {
    const auto host =
        host_of(test_support::mutated(i % 2 == 0 ? "127.0.0.1:9380" : "[fd00::1]:9380", "[]:./x", random));
    if (!Network::parse(host)) continue;
    ASSERT_EQ(host.find_first_not_of("0123456789abcdef:./-"), std::string::npos) << host;
  }
}

}  // namespace
}  // namespace lazaret::access
