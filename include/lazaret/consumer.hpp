#pragma once

#include <memory>
#include <string>

#include "lazaret/error.hpp"
#include "lazaret/handler.hpp"
#include "lazaret/options.hpp"
#include "lazaret/status.hpp"

namespace lazaret {

/// One member of a consumer group.
class Consumer {
 public:
  Consumer(Options options, std::unique_ptr<Handler> handler);
  ~Consumer();
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;

  /// Consumes until it is stopped, or until it cannot go on safely. Call it once.
  [[nodiscard]] Result<Status> run();

  /// Asks `run` to let running calls finish, commit, leave the group and return. Any thread may call it, at any time.
  void stop();

  /// At most a tenth of a second old. Any thread may call it.
  [[nodiscard]] Status status() const;

  /// The status and each partition's lag in Prometheus's text format. It asks the brokers where the partitions end, and
  /// leaves the lag out if that takes over two seconds. Any thread may call it.
  [[nodiscard]] std::string metrics() const;

  /// False once the loop has stood still for a minute. An open breaker or a blocked partition is healthy, because a
  /// restart would cure neither. Any thread may call it.
  [[nodiscard]] bool healthy() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Consumes until SIGINT or SIGTERM.
[[nodiscard]] inline Result<Status> consume(Options options, std::unique_ptr<Handler> handler) {
  return Consumer(std::move(options), std::move(handler)).run();
}

}  // namespace lazaret
