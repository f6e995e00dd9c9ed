// A consumer that tests direct from outside, built on the public headers alone. script.hpp lists what it can do.
// It prints its status on a line whenever that changes.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <thread>

#include "forms.hpp"
#include "lazaret/consumer.hpp"

namespace {

// Python reads these as literals, whose escapes are the same as fmt's.
std::string describe(const lazaret::Status& status) {
  std::vector<std::string> partitions;
  partitions.reserve(status.partitions.size());
  for (const auto& each : status.partitions) {
    partitions.push_back(
        fmt::format(R"({{"topic":{:?},"partition":{},"committed":{},"position":{},"waiting":{},"blocked":{:?}}})",
                    each.topic, each.partition, each.committed, each.position, each.waiting, each.blocked));
  }
  return fmt::format(R"({{"handled":{},"quarantined":{},"why":{:?},"partitions":[{}]}})", status.handled,
                     status.quarantined, status.why, fmt::join(partitions, ","));
}

void print_line(const std::string& line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

lazaret::Result<lazaret::Status> run_and_report(lazaret::Consumer& consumer) {
  const std::jthread reporter([&](const std::stop_token& stop) {
    for (std::string last; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      if (const auto now = describe(consumer.status()); now != last) print_line(last = now);
    }
  });
  return consumer.run();
}

}  // namespace

int main(int argc, char** argv) {
  constexpr rlimit kNoCoreFiles{};
  setrlimit(RLIMIT_CORE, &kNoCoreFiles);

  const puppet::Flags flags(std::span(argv + 1, argv + argc));
  const puppet::Script script(flags);
  lazaret::Consumer consumer(flags.options(), puppet::make_handler(flags, script));
  const auto outcome = run_and_report(consumer);
  if (!outcome) {
    fmt::print(stderr, "stopped: {}\n", outcome.error().message);
    return outcome.error().kind == lazaret::Error::Kind::usage ? 2 : 1;
  }
  print_line(describe(*outcome));
}
