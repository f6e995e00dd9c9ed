#include "script.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <new>
#include <ranges>
#include <sstream>
#include <thread>
#include <vector>

namespace puppet {
namespace {

struct Step {
  std::string action = "done";
  std::chrono::milliseconds time{};
};

Step step_at(const std::string& script, std::int64_t attempt) {
  std::istringstream steps(script);
  for (std::string step; std::getline(steps, step, ',');) {
    const auto star = step.find('*');
    if (star != std::string::npos) attempt -= std::stoll(step.substr(star + 1));
    if (star != std::string::npos && attempt > 0) continue;
    const auto colon = step.find(':');
    return {.action = step.substr(0, std::min(colon, star)),
            .time = std::chrono::milliseconds(colon == std::string::npos ? 0 : std::stoll(step.substr(colon + 1)))};
  }
  return {};
}

std::string hex(lazaret::Bytes bytes) {
  if (!bytes) return "-";
  const auto number = [](char byte) -> unsigned { return static_cast<unsigned char>(byte); };
  return fmt::format("x{:02x}", fmt::join(*bytes | std::views::transform(number), ""));
}

void wait_for_stop(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

/// The limit and the handler stand in for a container's memory limit and the kernel's answer to it.
[[noreturn]] void exhaust_memory() {
  constexpr rlimit kLimit{.rlim_cur = 512U << 20U, .rlim_max = 512U << 20U};
  if (setrlimit(RLIMIT_DATA, &kLimit) != 0) std::abort();
  std::set_new_handler([] { kill(getpid(), SIGKILL); });
  for (std::vector<std::string> hoard;;) hoard.emplace_back(1U << 20U, 'x');
}

lazaret::Verdict perform(const Step& step, const lazaret::Record& record) {
  const std::string& action = step.action;
  if (action == "retry") return lazaret::retry("told to fail");
  if (action == "later" || action == "gate") return lazaret::later("told to wait", step.time);
  if (action == "reject") return lazaret::reject("told to reject");
  if (action == "throw") throw std::runtime_error("told to throw");
  if (action == "invalid") throw std::invalid_argument("told it is invalid");
  if (action == "sleep") {
    std::this_thread::sleep_for(step.time);
    return lazaret::done();
  }
  if (action == "stall") {
    wait_for_stop(record.stop_token());
    return lazaret::retry("interrupted");
  }
  while (action == "spin") std::this_thread::sleep_for(std::chrono::seconds(1));
  if (action == "exhaust") exhaust_memory();
  if (action == "segfault") std::raise(SIGSEGV);
  fmt::print(stderr, "{} is not an action\n", action);
  std::abort();
}

}  // namespace

Script::Script(const Flags& flags)
    : journal_(open(flags.text("journal").value().c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)),
      with_content_(flags.text("content").has_value()),
      always_(flags.text("always")),
      gate_(flags.text("gate").value_or("")),
      work_(std::stoll(flags.text("work").value_or("0"))) {}

lazaret::Verdict Script::attempt(const lazaret::Record& record) const {
  std::this_thread::sleep_for(work_);
  const auto script = always_ ? always_ : record.header("do");
  if (!script) return lazaret::done();
  const Step step = step_at(*script, record.attempt);
  if (step.action == "done" || (step.action == "gate" && std::filesystem::exists(gate_))) return lazaret::done();
  journal(record, step.action);
  return perform(step, record);
}

lazaret::Verdict Script::handle(const lazaret::Record& record) const {
  auto verdict = attempt(record);
  if (verdict.failure() == nullptr) take_effect(record);
  return verdict;
}

/// One appending write a line: it survives kill -9, and the file's order is the order of events across processes.
void Script::journal(const lazaret::Record& record, std::string_view action) const {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  auto line = fmt::format("{} {:.4f} {} {} {} {} {} {}", getpid(), now.count(), record.topic, record.partition,
                          record.offset, record.attempt, action, hex(record.key));
  if (with_content_) {
    line += fmt::format(" {} {}", record.timestamp().time_since_epoch().count() / 1000, hex(record.value));
    for (const auto& header : record.headers()) line += fmt::format(" {} {}", hex(header.name), hex(header.value));
  }
  line += '\n';
  if (write(journal_, line.data(), line.size()) != std::ssize(line)) std::abort();
}

}  // namespace puppet
