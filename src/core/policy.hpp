#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "core/delivery.hpp"
#include "core/evidence.hpp"

namespace lazaret::core {

/// Where a record goes after a failure.
struct Route {
  enum class To : std::uint8_t { quick_retry, wait, quarantine };

  To to = To::wait;
  Time due{};
  std::string why{};  ///< The rule that quarantined it, or why it waits although its budget is spent.
};

class Policy {
 public:
  Policy(RetryPolicy settings, std::uint64_t seed) : settings_(std::move(settings)), random_(seed) {}

  /// For a record whose history already holds the failure.
  [[nodiscard]] Route route(const Delivery& delivery, const Evidence& evidence, Time now);

  /// The rule, if any, that quarantines the record whatever its neighbours do.
  [[nodiscard]] std::optional<std::string> limit_reached(const History& history, Time now) const;

  /// The part of `limit_reached` that holds before an attempt as well as after one.
  [[nodiscard]] std::optional<std::string> attempts_spent(const History& history) const;

  /// The level of the delay that a record has just waited for.
  [[nodiscard]] std::size_t level(std::uint32_t waits) const {
    return std::min<std::size_t>(std::max(waits, 1U), settings_.delays.size()) - 1;
  }

 private:
  Duration delay(const History& history);
  Duration jittered(Duration delay, double share);

  RetryPolicy settings_;
  std::mt19937_64 random_;
};

/// A setting given for each level, of which the last also serves the levels after it.
template <class Values>
auto for_level(const Values& values, std::size_t level) {
  return values[std::min(level, values.size() - 1)];
}

}  // namespace lazaret::core
