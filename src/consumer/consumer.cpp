// Puts the engine on threads, a clock and a broker.

#include "lazaret/consumer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <random>

#include "consumer/metrics.hpp"
#include "consumer/protocol.hpp"
#include "consumer/signals.hpp"
#include "core/check_options.hpp"
#include "core/try.hpp"
#include "runtime/engine.hpp"
#include "runtime/threads.hpp"

namespace lazaret {

struct Consumer::State {
  Options options;
  std::unique_ptr<Handler> handler;
  Clock clock{};
  runtime::Bell bell{};
  std::optional<consumer::StopSignals> signals{};
  std::atomic<bool> stop_asked = false;
  mutable std::mutex status_mutex{};
  Status status{};
  std::optional<Time> status_at{};
  consumer::EndOffsets ends{options};

  /// Steps the engine until `finished()`.
  template <class Finished>
  void loop(runtime::Engine& engine, const core::Notices& notices, const Finished& finished) {
    constexpr Duration kStatusInterval = std::chrono::milliseconds(100);
    for (Time next_status{};;) {
      if (stop_asked || (signals && signals->received())) engine.stop();
      const Time now = clock.now();
      const Time next = engine.step(now);
      if (const auto& why = engine.must_exit()) {
        notices.say(LogLevel::error, *why);
        std::_Exit(EXIT_FAILURE);
      }
      if (now >= next_status || finished()) {
        const std::scoped_lock lock(status_mutex);
        status = engine.status();
        status_at = now;
        next_status = now + kStatusInterval;
      }
      if (finished()) return;
      bell.wait(std::min(next, next_status) - clock.now());
    }
  }
};

Consumer::Consumer(Options options, std::unique_ptr<Handler> handler)
    : state_(new State{.options = std::move(options), .handler = std::move(handler)}) {}

Consumer::~Consumer() = default;

Result<Status> Consumer::run() {
  State& state = *state_;
  const Options& options = state.options;
  LAZARET_TRY(core::check_options(options));
  if (!state.handler) return fail("the handler is missing", Error::Kind::usage);
  core::Notices notices(options.log);
  std::random_device entropy;
  const std::uint64_t seed = std::uniform_int_distribution<std::uint64_t>()(entropy);
  const Handler::Traits traits = state.handler->traits();
  const Protocol& protocol = options.protocol ? *options.protocol : consumer::kafka_protocol();
  const auto wake = [&state] { state.bell.ring(); };
  LAZARET_ASSIGN(
      const auto member,
      protocol.join({.options = state.options, .traits = traits, .notices = notices, .wake = wake, .seed = seed}));
  if (options.handle_signals) state.signals.emplace();

  notices.say(LogLevel::info, fmt::format("consuming {} as group {}", fmt::join(options.topics, ", "), options.group));
  broker::Source& source = member->source();
  runtime::Threads threads(*state.handler, traits.blocking ? options.concurrency : 1, state.clock, state.bell);
  runtime::Engine engine(options, traits, source, threads, notices, seed);

  state.loop(engine, notices, [&] { return engine.stopped(); });
  member->leave();
  // A call that has outlasted the grace time may still use what the caller is about to destroy.
  state.loop(engine, notices, [&] { return !engine.calls_running(); });
  state.signals.reset();
  if (const auto& error = source.error()) return std::unexpected(*error);
  return status();
}

void Consumer::stop() {
  state_->stop_asked = true;
  state_->bell.ring();
}

Status Consumer::status() const {
  const std::scoped_lock lock(state_->status_mutex);
  return state_->status;
}

std::string Consumer::metrics() const {
  const Status now = status();
  // RocketMQ's members share each queue, so its lag is no member's.
  const auto ends = state_->options.protocol ? consumer::Ends() : state_->ends.of(now.partitions);
  return consumer::metrics_text(state_->options, now, ends);
}

bool Consumer::healthy() const {
  const std::scoped_lock lock(state_->status_mutex);
  return !state_->status_at || state_->clock.now() - *state_->status_at < std::chrono::minutes(1);
}

}  // namespace lazaret
