#include "consumer/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace lazaret::consumer {
namespace {

constexpr std::array kStopSignals{SIGINT, SIGTERM};

struct SignalState {
  std::atomic<std::uint32_t> count = 0;
  std::mutex mutex;
  int users = 0;
  std::array<struct sigaction, kStopSignals.size()> before{};
};

// NOLINTNEXTLINE(*-avoid-non-const-global-variables): a signal handler can reach nothing else.
constinit SignalState signal_state;

}  // namespace

StopSignals::StopSignals() : seen_before_(signal_state.count) {
  const std::scoped_lock lock(signal_state.mutex);
  if (signal_state.users++ > 0) return;
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { ++signal_state.count; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (std::size_t i = 0; i < kStopSignals.size(); ++i)
    sigaction(kStopSignals.at(i), &action, &signal_state.before.at(i));
}

StopSignals::~StopSignals() {
  const std::scoped_lock lock(signal_state.mutex);
  if (--signal_state.users > 0) return;
  for (std::size_t i = 0; i < kStopSignals.size(); ++i)
    sigaction(kStopSignals.at(i), &signal_state.before.at(i), nullptr);
}

bool StopSignals::received() const { return signal_state.count != seen_before_; }

}  // namespace lazaret::consumer
