#pragma once

#include "watch/dead_letters.hpp"
#include "watch/tracker.hpp"

namespace lazaret::watch {

struct Finding {
  enum class Level : std::uint8_t { ok, unknown, warning, problem };

  std::string check;
  Level level = Level::ok;
  std::string subject{};  ///< A group or a topic.
  std::string finding{};
  std::string fix{};
};

[[nodiscard]] std::string_view name(Finding::Level level);

/// The records of one topic that wait in a Lazaret group's retry log.
struct Retries {
  std::string topic{};
  std::uint64_t waiting = 0;
  std::uint64_t unowned = 0;
  std::string commonest{};
};

/// All that `doctor` knows before it judges.
struct Patient {
  std::string group{};  ///< Empty when only topics are examined.
  std::vector<std::string> topics{};
  std::vector<Reading> readings{};
  std::vector<Retries> retries{};
  std::map<std::string, std::string> dead_letter_topics{};  ///< Each with its topic, or nothing if that is not known.
  std::map<std::string, std::string> retry_logs{};          ///< By topic.
  std::map<std::string, Result<Recent>> recent{};           ///< By dead-letter topic.

  Duration reconcile_every{};
  Duration redrive_window{};
  std::optional<Duration> dedup_ttl{};

  std::function<std::string(const std::vector<std::string>& words)> command{};  ///< Spells one of ours for a shell.
  std::function<std::string(Duration)> spell{};
  broker::Dialect dialect{};
};

/// What is wrong with the group now, in the order in which an on-call engineer asks.
[[nodiscard]] std::vector<Finding> triage(const Patient& patient);

/// Whether a stall could be detected, stopped, traced, recovered and redriven.
[[nodiscard]] std::vector<Finding> check_setup(broker::Cluster& cluster, const Patient& patient, Time now);

}  // namespace lazaret::watch
