#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "handlers/delivery.hpp"
#include "lazaret/options.hpp"
#include "lazaret/run.hpp"

namespace lazaret::handlers {

struct ChildOptions {
  Subscription subscription;
  std::string command;                          ///< For /bin/sh.
  std::optional<std::uint64_t> memory_limit{};  ///< Resident bytes of one child and its descendants.
  Log log{};                                    ///< Gets what a child prints beside the protocol, not yet escaped.
};

/// Keeps one child process for each call under way. docs/child-protocol.md has the rules.
/// Ignores SIGPIPE in this process from then on, so that a child's death cannot be ours.
[[nodiscard]] std::unique_ptr<Handler> child_handler(ChildOptions options);

}  // namespace lazaret::handlers
