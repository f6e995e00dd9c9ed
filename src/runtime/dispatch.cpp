// How the engine fills runs and gives them to workers.

#include "runtime/engine.hpp"

namespace lazaret::runtime {

using Kind = ActiveRun::Notes::Kind;

void Engine::dispatch() {
  starved_ = false;
  if (quiet_ || hung_ != nullptr || judge_.breaker.flow() == Flow::paused || dispatch_trial()) return;

  // A blocking worker has a run queued behind its own, so that it never waits for the loop.
  const bool queue_ahead = traits_.blocking && !traits_.batching && judge_.breaker.flow() == Flow::normal;
  while (active_.size() < options_.concurrency * (queue_ahead ? 2 : 1)) {
    const std::size_t allowance = judge_.breaker.allowance(now_);
    if (allowance == 0) return;
    ActiveRun& run = spare_run();
    if (judge_.breaker.flow() == Flow::outage) {
      fill_probe(run);
    } else {
      fill(run, std::min(allowance, run_length()));
    }
    if (run.size() > 0) {
      judge_.breaker.started(run.size());
      submit(run);
    }
    if (dispatch_trial()) return;
    if (run.size() == 0) {
      starved_ = active_.size() < options_.concurrency + (queue_ahead ? options_.concurrency / 2 : 0);
      return;
    }
  }
}

/// Returns whether other records have to keep still: a trial is due or running, or the broker still says that one is.
bool Engine::dispatch_trial() {
  if (!active_.empty() && active_.front()->notes.kind == Kind::trial) return true;
  for (auto trial = judge_.suspects.due(judge_.evidence); trial.delivery != nullptr;
       trial = judge_.suspects.due(judge_.evidence)) {
    if (!active_.empty()) return true;
    const core::Lane lane = trial.delivery->lane;
    if (source_.admit(*trial.delivery) != broker::Source::Admission::run) {
      judge_.suspects.pop();
      scheduler_.finish(lane);
      continue;
    }
    if (!source_.announce(trial.delivery, trial.deaths)) return true;
    judge_.suspects.pop();
    ActiveRun& run = spare_run();
    run.add({.delivery = trial.delivery});
    run.notes.kind = Kind::trial;
    run.notes.deaths = trial.deaths;
    submit(run);
    return true;
  }
  return !source_.announce(nullptr, 0);
}

void Engine::fill(ActiveRun& run, std::size_t limit) {
  scheduler_.begin_run();
  while (run.size() < limit) {
    const auto taken = scheduler_.take(run.size());
    if (taken.delivery == nullptr) return;
    if (admit(taken)) run.add(taken);
  }
}

void Engine::fill_probe(ActiveRun& run) {
  run.notes.kind = Kind::probe;
  while (run.size() == 0) {
    core::Delivery* probe = scheduler_.take_ahead(judge_.breaker.probe_distance(scheduler_.free_lanes()));
    if (probe == nullptr) return;
    const std::size_t suspects = judge_.suspects.size();
    if (admit({.delivery = probe})) run.add({.delivery = probe});
    if (judge_.suspects.size() > suspects) return judge_.breaker.started(1);  // Its trial is the probe.
  }
}

/// Whether the record may have its place in a run. If not, it has been dealt with.
bool Engine::admit(const core::Scheduler::Taken& taken) {
  core::Delivery& delivery = *taken.delivery;
  const core::Lane lane = delivery.lane;
  const auto admission = source_.admit(delivery);
  if (admission != broker::Source::Admission::run) {
    if (admission == broker::Source::Admission::behind) judge_.evidence.first_attempt(lane, true);
    scheduler_.drop(taken, lane);
    return false;
  }
  if (delivery.history && taken.previous == core::Scheduler::kFirstOfLane && judge_.refuse(delivery, now_))
    return false;
  if (!delivery.suspect) return true;
  judge_.detain(delivery, now_);
  return false;
}

std::size_t Engine::run_length() const {
  if (traits_.batching) return traits_.max_run;
  // Long enough that handing it over costs about a hundredth of it. An event loop's runs take a longer way round.
  const double seconds = traits_.blocking ? 500e-6 : 4e-3;
  const double by_time = std::min(seconds / seconds_a_record_, static_cast<double>(longest_run_));
  const std::size_t idle = options_.concurrency - std::min(active_.size(), options_.concurrency - 1);
  const std::size_t share = (scheduler_.queued() + idle - 1) / idle;
  return std::max<std::size_t>(1, std::min(static_cast<std::size_t>(by_time), share));
}

ActiveRun& Engine::spare_run() {
  if (spare_.empty()) spare_.push_back(runs_.emplace_back(std::make_unique<ActiveRun>(workers_, options_)).get());
  spare_.back()->reset();
  return *spare_.back();
}

void Engine::submit(ActiveRun& run) {
  spare_.pop_back();
  run.notes.index = active_.size();
  active_.push_back(&run);
  workers_.submit(run);
}

}  // namespace lazaret::runtime
