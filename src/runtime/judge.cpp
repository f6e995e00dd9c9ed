#include "runtime/judge.hpp"

#include <fmt/format.h>

#include "format/envelope.hpp"

namespace lazaret::runtime {
namespace {

using Kind = ActiveRun::Notes::Kind;

constexpr Duration kDelaySampleInterval = std::chrono::milliseconds(100);

std::string place_of(const Record& record) {
  return fmt::format("{}[{}] offset {}", record.topic, record.partition, record.offset);
}

std::string kind_of(std::string_view event, const Failure& failure) {
  return fmt::format("{} {} {}", event, name(failure.failure_class), failure.type);
}

}  // namespace

Judge::Judge(const Options& options, broker::Source& source, core::Scheduler& scheduler, core::Notices& notices,
             std::uint64_t seed)
    : policy(options.retry, seed),
      breaker(options.retry.pause_above, notices),
      source_(source),
      scheduler_(scheduler),
      notices_(notices) {
  counts_.levels.resize(options.retry.delays.size());
}

void Judge::succeeded(core::Delivery& delivery, const ActiveRun& run, Time now) {
  const core::Lane lane = delivery.lane;
  ++counts_.handled;
  ++tally(delivery).succeeded;
  if (now >= next_delay_sample_ && delivery.attempts() == 0) {
    next_delay_sample_ = now + kDelaySampleInterval;
    // A record without a timestamp has -1 for one.
    if (const Time stamp = delivery.record.timestamp(); stamp > Time{}) counts_.delay = now - std::min(stamp, now);
  }
  if (delivery.attempts() == 0) evidence.first_attempt(lane, false);
  evidence.success(run.started_at());
  breaker.succeeded();
  if (run.notes.kind != Kind::ordinary) breaker.probe_succeeded(delivery, now);
  source_.done(delivery);
  scheduler_.finish(lane);
}

void Judge::failed(core::Delivery& delivery, Failure failure, const ActiveRun& run, Time now) {
  format::cap_diagnostics(failure);
  const FailureClass failure_class = failure.failure_class;
  if (failure_class == FailureClass::down) {
    breaker.handler_down(failure, now);
    return scheduler_.put_back(delivery);
  }
  if (failure_class == FailureClass::fatal && run.notes.kind != Kind::trial) {
    delivery.suspect = true;
    return detain(delivery, now);
  }

  ++tally(delivery).failed;
  const bool first = delivery.attempts() == 0;
  const bool excused =
      breaker.flow() == Flow::outage && failure_class != FailureClass::data && failure_class != FailureClass::fatal;
  core::History& history = delivery.note(std::move(failure), now);
  if (excused) {
    if (auto why = policy.limit_reached(history, now)) return quarantine(delivery, std::move(*why), now);
    return scheduler_.put_back(delivery);
  }

  history.attempts += history.attempts < UINT32_MAX ? 1 : 0;
  if (failure_class == FailureClass::data) {
    breaker.rejected(history.failure, now);
  } else if (first) {
    evidence.first_attempt(delivery.lane, true);
    breaker.first_attempt_failed(delivery, history.failure, now);
  }
  if (failure_class == FailureClass::fatal) {
    history.deaths = run.notes.deaths;
    delivery.died = true;
    return detain(delivery, now);
  }
  delivery.suspect = delivery.deaths() > 0;
  follow(delivery, policy.route(delivery, evidence, now), now);
}

bool Judge::refuse(core::Delivery& delivery, Time now) {
  auto why = policy.attempts_spent(*delivery.history);
  if (why) quarantine(delivery, std::move(*why), now);
  return why.has_value();
}

void Judge::detain(core::Delivery& delivery, Time now) {
  if (delivery.died) {
    if (auto why = policy.limit_reached(*delivery.history, now)) return quarantine(delivery, std::move(*why), now);
    notices_.repeated(LogLevel::warning, "died", now, [&] {
      return fmt::format(
          "{} killed the handler while running alone: {:?}. That makes {} of 3; the next counts once "
          "another record has succeeded",
          place_of(delivery.record), delivery.history->failure.reason, delivery.deaths());
    });
  }
  suspects.add(delivery);
}

void Judge::tick(Time now) {
  for (; !quick_.empty() && quick_.top().due <= now; quick_.pop()) scheduler_.put_back(*quick_.top().delivery);
  suspects.review(evidence, now, [&](core::Delivery& delivery, bool witnessed) {
    // Even a trial that can follow at once goes through the source, so that the death is not forgotten.
    witnessed ? wait(delivery, now) : follow(delivery, policy.route(delivery, evidence, now), now);
  });
}

void Judge::follow(core::Delivery& delivery, core::Route route, Time now) {
  if (route.to == core::Route::To::quarantine) return quarantine(delivery, std::move(route.why), now);
  if (route.to == core::Route::To::quick_retry) {
    return quick_.push({.due = route.due, .sequence = delivery.sequence, .delivery = &delivery});
  }
  core::History& history = *delivery.history;
  const bool extended = !route.why.empty();
  notices_.repeated(LogLevel::warning, kind_of(extended ? "extended" : "waits", history.failure), now, [&] {
    return fmt::format("{} failed attempt {} ({}: {:?}) and waits {}{}{}", place_of(delivery.record), history.attempts,
                       name(history.failure.failure_class), history.failure.reason, core::spoken(route.due - now),
                       extended ? ", past its retry budget, because " : "", route.why);
  });
  history.waits += history.waits < UINT32_MAX ? 1 : 0;
  wait(delivery, route.due);
}

void Judge::wait(core::Delivery& delivery, Time due) {
  const core::Lane lane = delivery.lane;
  source_.wait(delivery, due);
  scheduler_.finish(lane);
}

void Judge::quarantine(core::Delivery& delivery, std::string why, Time now) {
  const Failure& failure = delivery.history->failure;
  notices_.repeated(LogLevel::warning, kind_of("quarantine", failure), now, [&] {
    return fmt::format("quarantining {} ({}): {:?}", place_of(delivery.record), why, failure.reason);
  });
  const core::Lane lane = delivery.lane;
  source_.quarantine(delivery, std::move(why));
  scheduler_.finish(lane);
}

Attempts& Judge::tally(const core::Delivery& delivery) {
  if (delivery.attempts() == 0) return counts_.first;
  return delivery.history->waits == 0 ? counts_.quick : counts_.levels[policy.level(delivery.history->waits)];
}

void Judge::report(Status& status) const {
  status = counts_;
  status.flow = breaker.flow();
  status.why = breaker.why();
}

}  // namespace lazaret::runtime
