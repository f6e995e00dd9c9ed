// What the engine does about calls that take long. It watches their progress from the loop, so that a healthy record
// costs no clock read.

#include <fmt/format.h>

#include "runtime/engine.hpp"

namespace lazaret::runtime {

using namespace std::chrono_literals;

void Engine::watch() {
  constexpr Duration kSlow = 10ms;
  for (ActiveRun* run : active_) {
    auto& notes = run->notes;
    const std::uint32_t seen = run->progress();
    // What waits behind a slow record, or finished before it, should not depend on it.
    if (seen > 0 && now_ - run->started_at() >= kSlow) cut_short(*run);
    if (seen == 0 || run->progress() != notes.progress) {
      notes.progress = run->progress();
      notes.progress_at = now_;
      notes.interrupted_at.reset();
    }
    if (!notes.interrupted_at && now_ - notes.progress_at >= options_.timeout) {
      notes.interrupted_at = now_;
      cut_short(*run);
      run->interrupt(ActiveRun::Interrupt::deadline);
    }
    // From the token, not from the deadline: a process that was frozen past both must still give the call its time.
    if (notes.interrupted_at && now_ - *notes.interrupted_at >= options_.grace && hung_ == nullptr) {
      hung_ = run;
      hung_since_ = now_;
    }
  }
  next_watch_ = now_ + kSlow;
}

/// A call that ignores its stop token can only be ended with the process. The crash mark tells the next owner who it
/// was.
void Engine::watch_hung() {
  if (hung_ == nullptr || must_exit_) return;
  const auto& notes = hung_->notes;
  const core::Delivery& delivery = *hung_->task(notes.kept - 1).delivery;
  if (notes.kept - notes.harvested == 1) {
    const bool is_trial = notes.kind == ActiveRun::Notes::Kind::trial;
    const std::uint32_t deaths = is_trial ? notes.deaths : core::Suspects::deaths_if_it_dies(delivery, judge_.evidence);
    if (!source_.announce(&delivery, deaths) && now_ < hung_since_ + 5s) return;
  }
  must_exit_ = fmt::format(
      "the call for {}[{}] offset {} has ignored its deadline of {} for {}, so this process exits. Restart it: the "
      "record is quarantined if it keeps doing this",
      delivery.record.topic, delivery.record.partition, delivery.record.offset, core::spoken(options_.timeout),
      core::spoken(options_.grace));
}

void Engine::on_leaving() {
  if (!leaving_since_) leaving_since_ = now_;
}

/// A handover first lets the records that others have overtaken catch up, so that healthy traffic leaves nothing
/// waiting. Then it starts no more, and waits for the calls that are under way.
void Engine::watch_leaving() {
  if (!leaving_since_) return;
  const Duration waited = now_ - *leaving_since_;
  if (!quiet_) {
    const bool catching_up = judge_.breaker.flow() == Flow::normal && !source_.caught_up();
    if (catching_up && waited < std::min<Duration>(1s, options_.grace / 2)) return;
    quiet_ = true;
    for (ActiveRun* run : active_) cut_short(*run);
  }
  bool running = false;
  for (ActiveRun* run : active_) {
    for (std::uint32_t place = run->notes.harvested; place < run->notes.kept; ++place) {
      if (!source_.is_leaving(*run->task(place).delivery)) continue;
      running = true;
      if (waited >= options_.grace) run->interrupt(ActiveRun::Interrupt::leaving);
      break;
    }
  }
  constexpr Duration kToAnswerTheToken = 1s;
  if (running && waited < options_.grace + kToAnswerTheToken) return;
  if (running) {
    notices_.say(LogLevel::warning,
                 fmt::format("a call has outlasted the grace time of {}; its record will be run again, and this "
                             "consumer ends only once the call has returned or passed its deadline",
                             core::spoken(options_.grace)));
  }
  leaving_since_.reset();
  quiet_ = false;
  source_.hand_over(running);
}

}  // namespace lazaret::runtime
