#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lazaret/consumer.hpp"

// Link `lazaret::metrics`. A service that has an HTTP server already needs only `Consumer::metrics` and `healthy`.

namespace lazaret {

/// Answers HTTP requests on threads of its own until it is destroyed.
class Listener {
 public:
  virtual ~Listener() = default;

  /// `HOST:PORT`, with the port that was chosen if 0 was asked for.
  [[nodiscard]] virtual std::string address() const = 0;
};

/// Serves `/metrics` and `/healthz` at `HOST:PORT`, without authentication. The consumer must outlive the result.
[[nodiscard]] Result<std::unique_ptr<Listener>> serve_metrics(const Consumer& consumer, std::string_view address);

}  // namespace lazaret
