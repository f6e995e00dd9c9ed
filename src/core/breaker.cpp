#include "core/breaker.hpp"

#include <fmt/format.h>

#include <cmath>

namespace lazaret::core {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kKeysForOutage = 20;
constexpr double kProbesPerSecond = 4;

// From 20 records a second to no limit in about three seconds.
constexpr double kRampStart = 20;
constexpr double kRampEnd = 100'000;
constexpr std::chrono::duration<double> kRampDoubling = 250ms;

constexpr std::size_t kOutcomesForSurge = 100;
constexpr double kSurgePercent = 10;

}  // namespace

void Breaker::first_attempt_failed(const Delivery& delivery, const Failure& failure, Time now) {
  if (delivery.sequence < amnesty_ || std::ranges::find(failing_, delivery.lane) != failing_.end()) return;
  failing_.push_back(delivery.lane);
  if (failing_.size() < kKeysForOutage) return;
  open(fmt::format("first attempts of {} keys failed in a row, the last with {:?}", kKeysForOutage, failure.reason),
       now);
}

void Breaker::rejected(const Failure& failure, Time now) {
  note_outcome(true);
  const std::size_t seen = std::min(++outcomes_, kWindow);
  const double percent = 100.0 * static_cast<double>(rejected_count_) / static_cast<double>(seen);
  if (seen < kOutcomesForSurge || flow_ == Flow::paused) return;
  const auto surge = [&] {
    return fmt::format("{:.0f}% of the last {} records were rejected or undecodable, the last with {:?}", percent, seen,
                       failure.reason);
  };
  if (pause_above_ && percent > *pause_above_) {
    flow_ = Flow::paused;
    why_ = surge();
    notices_.say(LogLevel::error, fmt::format("paused: {}. Mend the producer or the handler, then restart", why_));
  } else if (percent > kSurgePercent) {
    notices_.repeated(LogLevel::error, "surge", now, [&] { return "surge: " + surge(); });
  }
}

void Breaker::handler_down(const Failure& failure, Time now) {
  open(fmt::format("the handler is down: {:?}", failure.reason), now);
}

void Breaker::probe_succeeded(const Delivery& probe, Time now) {
  if (flow_ != Flow::outage) return;
  notices_.say(LogLevel::info, fmt::format("a probe succeeded after {}; ramping back up", spoken(now - since_)));
  amnesty_ = std::max(amnesty_, probe.sequence);
  flow_ = Flow::ramping;
  why_ = "an outage has just ended";
  since_ = now;
}

std::size_t Breaker::allowance(Time now) {
  if (flow_ == Flow::ramping) {
    const double rate = kRampStart * std::exp2((now - since_) / kRampDoubling);
    if (rate < kRampEnd) {
      bucket_.set_rate(rate);
    } else {
      flow_ = Flow::normal;
      why_.clear();
    }
  }
  if (flow_ == Flow::normal) return SIZE_MAX;
  if (flow_ != Flow::ramping && now - since_ > 30s) {
    notices_.repeated(LogLevel::warning, "still paused", now, [&] { return "still paused: " + why_; });
  }
  return flow_ == Flow::paused ? 0 : bucket_.available(now);
}

std::size_t Breaker::probe_distance(std::size_t lanes) {
  return std::exchange(distance_, distance_ >= lanes ? 0 : (2 * distance_) + 1);
}

Time Breaker::next(Time now) const {
  const bool limited = flow_ == Flow::outage || flow_ == Flow::ramping;
  return limited && bucket_.next() > now ? bucket_.next() : Time::max();
}

void Breaker::open(std::string why, Time now) {
  failing_.clear();
  if (flow_ == Flow::outage || flow_ == Flow::paused) return;
  flow_ = Flow::outage;
  why_ = std::move(why);
  since_ = now;
  distance_ = 0;
  bucket_ = TokenBucket(kProbesPerSecond);
  notices_.say(
      LogLevel::warning,
      fmt::format("paused for an outage: {}. Attempts are not charged, and a few probes a second go out", why_));
}

void Breaker::note_outcome(bool rejected) {
  auto oldest = rejected_[outcomes_ % kWindow];
  rejected_count_ = rejected_count_ - (oldest ? 1 : 0) + (rejected ? 1 : 0);
  oldest = rejected;
}

}  // namespace lazaret::core
