#pragma once

#include <cstdint>

namespace lazaret::consumer {

/// Catches SIGINT and SIGTERM for as long as any instance lives. A second signal of a kind ends the process at once.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  /// Whether one has come since this instance was made.
  [[nodiscard]] bool received() const;

 private:
  std::uint32_t seen_before_;
};

}  // namespace lazaret::consumer
