#include "core/policy.hpp"

#include <fmt/format.h>

#include "core/notices.hpp"

namespace lazaret::core {
namespace {

constexpr Duration kQuickDelay = std::chrono::milliseconds(10);
constexpr std::uint32_t kDeathsToConvict = 3;

}  // namespace

Route Policy::route(const Delivery& delivery, const Evidence& evidence, Time now) {
  const History& history = *delivery.history;
  if (auto why = limit_reached(history, now)) return {.to = Route::To::quarantine, .why = std::move(*why)};

  const FailureClass failure_class = history.failure.failure_class;
  if (failure_class == FailureClass::transient && history.waits == 0 && history.attempts <= settings_.quick) {
    return {.to = Route::To::quick_retry, .due = now + jittered(kQuickDelay * history.attempts, 1.0)};
  }

  Route route{.due = now + std::min(delay(history), history.first_failure + settings_.max_age - now)};
  if (history.waits < settings_.delays.size() || settings_.max_attempts || failure_class == FailureClass::fatal) {
    return route;
  }
  if (evidence.convicts(delivery.lane, history)) {
    return {.to = Route::To::quarantine, .why = "spent its retry budget while other records succeeded"};
  }
  route.why = evidence.success_since(history.first_failure)
                  ? fmt::format("other keys fail too often ({:.0f}%), or are too few, to blame the record yet",
                                100 * evidence.failure_rate(delivery.lane))
                  : "nothing has succeeded since it first failed";
  return route;
}

std::optional<std::string> Policy::limit_reached(const History& history, Time now) const {
  if (history.failure.failure_class == FailureClass::data) return "rejected";
  if (auto why = attempts_spent(history)) return why;
  if (now - history.first_failure >= settings_.max_age) {
    return fmt::format("still failed after max-age ({})", spoken(settings_.max_age));
  }
  return std::nullopt;
}

std::optional<std::string> Policy::attempts_spent(const History& history) const {
  if (history.deaths >= kDeathsToConvict) return fmt::format("killed the handler {} times alone", history.deaths);
  if (settings_.max_attempts && history.attempts >= *settings_.max_attempts) return "reached max-attempts";
  return std::nullopt;
}

Duration Policy::delay(const History& history) {
  Duration delay = for_level(settings_.delays, history.waits);
  if (history.failure.failure_class == FailureClass::program) {
    delay = settings_.program_delays.empty() ? 2 * delay : for_level(settings_.program_delays, history.waits);
  }
  return jittered(std::clamp(history.failure.after, delay, std::max(delay, settings_.max_age)), 0.1);
}

Duration Policy::jittered(Duration delay, double share) {
  const double factor = std::uniform_real_distribution(1.0, 1.0 + share)(random_);
  return std::chrono::duration_cast<Duration>(delay * factor);
}

}  // namespace lazaret::core
