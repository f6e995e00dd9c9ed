// Calls into each optional part of the library, so that each must link.

#include <lazaret/inbox.hpp>
#include <lazaret/metrics.hpp>
#include <lazaret/rocketmq.hpp>
#include <lazaret/testing.hpp>

int main() {
  const auto handle = [](const lazaret::Record&) { return lazaret::done(); };
  lazaret::testing::Simulation simulation({.log = nullptr}, lazaret::raw(handle), {});
  simulation.produce({.key = "a", .value = "{}"});
  const lazaret::Consumer consumer({.protocol = lazaret::rocketmq::protocol()}, lazaret::raw(handle));
  const bool refuses_no_connection = !lazaret::Inbox::open(static_cast<sqlite3*>(nullptr), {});
  return simulation.settle() && lazaret::serve_metrics(consumer, "127.0.0.1:0") && refuses_no_connection ? 0 : 1;
}
