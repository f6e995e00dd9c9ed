#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "broker/source.hpp"
#include "core/notices.hpp"
#include "lazaret/run.hpp"

namespace lazaret {

/// Makes a consumer's source. Each broker has one.
class Protocol {
 public:
  struct Joining {
    Options& options;  ///< A protocol may fit the defaults to its broker.
    Handler::Traits traits;
    core::Notices& notices;
    std::function<void()> wake;  ///< Any thread may call it, until the membership is destroyed.
    std::uint64_t seed = 0;
  };

  class Membership {
   public:
    virtual ~Membership() = default;
    [[nodiscard]] virtual broker::Source& source() = 0;

    /// Once the source has stopped. Records that are still on loan stay valid.
    virtual void leave() = 0;
  };

  virtual ~Protocol() = default;

  /// Blocks while it checks the cluster and creates what is missing.
  [[nodiscard]] virtual Result<std::unique_ptr<Membership>> join(const Joining& joining) const = 0;
};

namespace consumer {

[[nodiscard]] const Protocol& kafka_protocol();

}  // namespace consumer
}  // namespace lazaret
