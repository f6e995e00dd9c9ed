#include <gmock/gmock.h>

#include <stdexcept>

#include "lazaret/testing.hpp"
#include "stack_example.inc"

// NOLINTNEXTLINE(misc-use-internal-linkage): a trace names only what is exported.
lazaret::Verdict look_up_member(const lazaret::Record& /*record*/) { throw std::out_of_range("no such member"); }

TEST(Stack, TheManualsExampleRecordsWhereAnExceptionWasThrown) {
  lazaret::testing::Simulation simulation(
      {.retry = {.max_attempts = 1}, .stack_of_exception = stack_of_exception, .log = nullptr},
      lazaret::raw(look_up_member), {});
  const auto item = simulation.produce({.key = "a", .value = "v"});
  ASSERT_TRUE(simulation.settle());

  const auto& verdict = simulation.trace().items[item].quarantined;
  ASSERT_TRUE(verdict);
  EXPECT_THAT(verdict->failure.stack, testing::HasSubstr("look_up_member"));
}
