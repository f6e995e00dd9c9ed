// The step, and what happens to a run that comes back.

#include "runtime/engine.hpp"

namespace lazaret::runtime {

Engine::Engine(const Options& options, Handler::Traits traits, broker::Source& source, Workers& workers,
               core::Notices& notices, std::uint64_t seed)
    : options_(options),
      traits_(std::move(traits)),
      source_(source),
      workers_(workers),
      notices_(notices),
      judge_(options, source, scheduler_, notices, seed) {
  for (std::size_t level = 0; level < options.retry.delays.size(); ++level) {
    level_rates_.emplace_back(core::for_level(options.retry.rates, level));
  }
}

Time Engine::step(Time now) {
  now_ = now;
  collect();
  if (now >= next_watch_) watch();
  judge_.tick(now);
  if (!traits_.batching) dispatch();  // Workers first: they should not wait while the source is read.
  source_.poll(*this, now);
  if (source_.error()) stop();
  watch_leaving();
  dispatch();
  watch_hung();

  Time next = std::min({source_.flush(now), judge_.next(), judge_.breaker.next(now)});
  if (!active_.empty() || leaving_since_) next = std::min(next, next_watch_);
  if (appetite() > 0 && source_.has_more()) next = now;
  return next;
}

void Engine::stop() { source_.stop(); }

Status Engine::status() const {
  Status status;
  judge_.report(status);
  source_.report(status);
  return status;
}

std::size_t Engine::appetite() const {
  // Few enough that records are still in the processor's cache when they run.
  constexpr std::size_t kReadAhead = 2048;
  const std::size_t wanted = std::max(kReadAhead, 2 * (traits_.batching ? traits_.max_run : 1) * options_.concurrency);
  const std::size_t held = scheduler_.queued() + judge_.holding();
  // A free lane, or a probe that succeeds, may lie further on. The source's memory budget ends that search.
  if (starved_ || judge_.breaker.flow() == Flow::outage) return wanted;
  return held < wanted / 2 ? wanted - held : 0;
}

std::optional<Time> Engine::delay_retry(std::uint32_t waits) {
  if (waits == 0) return std::nullopt;
  core::TokenBucket& rate = level_rates_[judge_.policy.level(waits)];
  return rate.take(now_) ? std::nullopt : std::optional(rate.next());
}

void Engine::collect() {
  workers_.collect(ended_);
  for (ActiveRun* run : ended_) {
    const std::uint32_t claimed = run->close();
    harvest(*run, run->notes.kept);
    if (claimed > 0) {
      // What a run leaves has to be scheduled again, so after one that ended early the next ones are short.
      longest_run_ = std::min(2 * (claimed < run->size() ? claimed : longest_run_), traits_.max_run);
      // It falls by at most half a run, so that one quick run does not make the next a long one.
      seconds_a_record_ = (seconds_a_record_ + (std::chrono::duration<double>(run->took()).count() / claimed)) / 2;
    }
    active_.back()->notes.index = run->notes.index;
    active_[run->notes.index] = active_.back();
    active_.pop_back();
    spare_.push_back(run);
    if (hung_ == run) hung_ = nullptr;
  }
  ended_.clear();
}

void Engine::harvest(ActiveRun& run, std::uint32_t until) {
  const std::uint32_t from = std::exchange(run.notes.harvested, until);
  bool any_left = false;
  for (std::uint32_t place = from; place < until; ++place) {
    ActiveRun::Task& task = run.task(place);
    // A batch decodes all of its records first, so it can reject one whose turn then never came.
    const bool in_turn = task.previous == core::Scheduler::kFirstOfLane || run.task(task.previous).passed;
    if (!task.judged || !in_turn) {
      any_left = true;
      continue;
    }
    task.passed = task.released;
    core::Delivery& delivery = *std::exchange(task.delivery, nullptr);
    if (Failure* failure = task.verdict.failure()) {
      judge_.failed(delivery, std::move(*failure), run, now_);
    } else {
      judge_.succeeded(delivery, run, now_);
    }
  }
  for (std::uint32_t place = until; any_left && place-- > from;) {
    if (core::Delivery* delivery = run.task(place).delivery) scheduler_.put_back(*delivery);
  }
}

/// Takes back all of a run but the call that is under way.
void Engine::cut_short(ActiveRun& run) {
  const std::uint32_t claimed = run.close();
  for (; run.notes.kept > claimed; --run.notes.kept) scheduler_.put_back(*run.task(run.notes.kept - 1).delivery);
  if (!traits_.batching && claimed > run.notes.harvested + 1) harvest(run, claimed - 1);
}

}  // namespace lazaret::runtime
