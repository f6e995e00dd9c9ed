#pragma once

#include "cases/desk.hpp"
#include "format/exposition.hpp"
#include "watch/alerts.hpp"

// The case store in numbers, and the alerts and metrics that come of them.

namespace lazaret::watch {

struct Census {
  struct Cases {
    std::string group{};
    std::string topic{};
    std::string cause{};
    std::string error_class{};
    cases::State state = cases::State::open;
    std::int64_t count = 0;
    std::int64_t recent = 0;  ///< Those that failed within `kSurgeWindow`.
    Time first_failure{};
    Time last_failure{};
  };

  struct Redrives {
    std::string group{};
    std::string topic{};
    cases::Outcome outcome = cases::Outcome::sent;
    std::int64_t fixed = 0;
    std::int64_t count = 0;
  };

  std::vector<Cases> cases{};
  std::vector<Redrives> redrives{};
};

inline constexpr auto kSurgeWindow = std::chrono::minutes(5);

/// Of the desk's cluster.
[[nodiscard]] Result<Census> take_census(const cases::Desk& desk, Time now);

/// New causes and surges. `book` is asked so that a cause, once told of, lasts until its cases are dealt with.
[[nodiscard]] std::vector<Alert> case_alerts(const Census& census, std::int64_t surge, const AlertBook& book, Time now);

void write_metrics(format::Exposition& out, const Census& census, Time now);
void write_metrics(format::Exposition& out, std::span<const Reading> readings);

}  // namespace lazaret::watch
