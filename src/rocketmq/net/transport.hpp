#pragma once

#include <functional>
#include <memory>
#include <string>

#include "rocketmq/net/access.hpp"

namespace lazaret::rocketmq {

/// One connection to each server, opened at need, and the thread that serves them. Any thread may use it.
class Transport {
 public:
  /// Gets any reply, whatever its code, or why none came. It runs on the transport's thread, so it must not block.
  using Then = std::function<void(Result<Frame>)>;

  [[nodiscard]] static Result<std::unique_ptr<Transport>> open(const Access& access);

  /// Calls that are under way are dropped.
  virtual ~Transport() = default;

  struct Manner {
    Duration longer;  ///< How long the server has been asked to wait before it answers.
    bool gathered;    ///< It is one of many, and its reply may wait a moment for theirs, to save waking for each.
  };

  /// Calls to one address are pipelined, and a broker may serve them in any order.
  virtual void start(const std::string& address, Call call, Then then, Manner manner) = 0;
};

}  // namespace lazaret::rocketmq
