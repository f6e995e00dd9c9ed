#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lazaret/error.hpp"
#include "lazaret/verdict.hpp"

namespace lazaret {

/// Client settings under their librdkafka names.
using Properties = std::map<std::string, std::string>;

enum class LogLevel : std::uint8_t { info, warning, error };

/// Receives one line at a time, from any of Lazaret's threads. Bytes of records in it are already escaped.
using Log = std::function<void(LogLevel, std::string_view)>;

/// Writes the line to standard error, behind the time and the level.
void log_to_stderr(LogLevel level, std::string_view line);

/// Where a group begins if it has never committed.
enum class Start : std::uint8_t { earliest, latest };

/// Which records wait for each other.
enum class Ordering : std::uint8_t {
  key,        ///< Records of one key in one partition. Records without a key are unordered.
  partition,  ///< All records of a partition, so a failing one holds its partition.
  none,
};

/// Gives exceptions of one type a class other than `program`. Make one with `on`.
struct ExceptionRule {
  bool (*matches)(const std::exception_ptr&);
  FailureClass failure_class;
};

/// `on<std::invalid_argument>(FailureClass::data)` quarantines a record that throws that type or one derived from it.
template <class Exception>
ExceptionRule on(FailureClass failure_class) {
  const auto matches = [](const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Exception&) {
      return true;
    } catch (...) {
      return false;
    }
  };
  return {.matches = matches, .failure_class = failure_class};
}

struct RetryPolicy {
  /// Retries of a transient failure made in memory, tens of milliseconds apart, before the delays.
  std::uint32_t quick = 2;

  /// The waits between later attempts, each lengthened by up to a tenth. The last repeats until there is a verdict.
  std::vector<Duration> delays{std::chrono::seconds(1), std::chrono::seconds(10), std::chrono::minutes(1),
                               std::chrono::minutes(10), std::chrono::hours(1)};

  /// The waits after an uncaught exception, by the same levels. Empty: twice as long as `delays`.
  std::vector<Duration> program_delays{};

  /// Retries a second that each level may start. The last figure also serves the levels after it.
  std::vector<double> rates{10'000};

  /// Quarantines at exactly this many attempts, without asking whether the record or the world is at fault.
  std::optional<std::uint32_t> max_attempts{};

  /// Quarantines a record that still fails this long after its first failure.
  Duration max_age = std::chrono::hours(24);

  /// Pauses until a restart once more than this percentage of recent records was rejected or undecodable.
  std::optional<double> pause_above{};

  /// The first rule that matches decides.
  std::vector<ExceptionRule> exceptions{};
};

/// How to reach a broker other than Kafka. `lazaret::rocketmq` makes one.
class Protocol;

struct Options {
  std::string brokers{};  ///< `host:port`, separated by commas. On RocketMQ, the name servers.
  std::shared_ptr<const Protocol> protocol{};
  std::string group{};
  std::vector<std::string> topics{};

  /// Needed only by a group that has never committed, on a topic that holds records.
  std::optional<Start> start{};

  Ordering ordering = Ordering::key;

  /// How many handler calls may be under way at once. Above 1, a blocking handler must be thread-safe.
  std::size_t concurrency = 1;

  /// How long one call may take before its stop token fires.
  Duration timeout = std::chrono::seconds(30);

  /// How long running calls get to finish at a stop or a rebalance, and to return after their deadline.
  Duration grace = std::chrono::seconds(10);

  RetryPolicy retry{};

  /// `{topic}` and `{group}` are replaced. Use both for a topic, and so an ACL, for each group.
  std::string quarantine_topic = "{topic}.quarantine";

  /// How often progress is committed. A crash repeats about this much work.
  Duration commit_interval = std::chrono::seconds(1);

  /// Bytes of records held in memory, apart from the client's own prefetch.
  std::size_t memory_budget = std::size_t{32} << 20U;

  /// Security and tuning for the Kafka client. Those that would break a promise are refused.
  Properties properties{};

  /// Called while a handler's exception is being caught, for the stack trace that goes into the quarantine record.
  std::function<std::string()> stack_of_exception{};

  /// Whether SIGINT and SIGTERM stop the consumer gracefully while it runs.
  bool handle_signals = true;

  Log log = log_to_stderr;
};

/// Reads a librdkafka properties file, or a Java `client.properties` with its JAAS line and stores.
/// Keys that mean nothing outside Java are reported to `log` and skipped.
[[nodiscard]] Result<Properties> read_properties(const std::filesystem::path& file, const Log& log = log_to_stderr);

}  // namespace lazaret
