#include "tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <fstream>

namespace bench {
namespace {

/// Not getrusage's figure, which starts at the peak of the process that started this one.
double peak_mebibytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

}  // namespace

Tally::Tally(const Arguments& arguments)
    : healthy_(arguments.number("records") - arguments.number("poison", "0")),
      delays_file_(arguments.text("delays", "")),
      states_(arguments.number("records")),
      last_of_key_(arguments.number("keys")),
      failures_of_key_(arguments.number("keys")),
      delays_(delays_file_.empty() ? 0 : states_.size(), -1) {}

void Tally::start() {
  std::call_once(starting_, [this] {
    started_ = Clock::now();
    cpu_at_start_ = std::clock();
  });
}

bool Tally::stalled() {
  const std::int64_t handled = handled_;
  if (std::exchange(progress_, handled) != handled) progress_at_ = Clock::now();
  return Clock::now() - progress_at_ > std::chrono::seconds(30);
}

void Tally::report(const std::string& group) const {
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_at_start_) / CLOCKS_PER_SEC;
  const std::chrono::duration<double> wall = (complete() ? ended_ : Clock::now()) - started_;
  if (!delays_file_.empty()) {
    std::ofstream file(delays_file_);
    for (const auto delay : delays_) file << delay << '\n';
  }
  fmt::println(R"({{"group":"{}","seconds":{},"cpu_seconds":{},"peak_mib":{},"lost":{},"repeated":{},)"
               R"("out_of_order":{},"longest_chain":{}}})",
               group, wall.count(), cpu_seconds, peak_mebibytes(), healthy_ - handled_, repeated_.load(),
               out_of_order_.load(), std::ranges::max(failures_of_key_));
}

}  // namespace bench
