#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "app/settings.hpp"
#include "lazaret/options.hpp"

namespace lazaret::app {

/// Told how far long work has come. Cheap enough to call for every record. `total` is 0 while it is unknown.
using Progress = std::function<void(std::string_view what, std::uint64_t done, std::uint64_t total)>;

/// What every command is given, whether it came from the command line or from a request.
struct Context {
  Settings settings;
  std::string person{};  ///< Who asks, as the audit trail names them.
  bool execute = false;  ///< Whether to make the change, not just show it. If so, `reason` is not blank.
  std::string reason{};
  Log log{};
  Progress progress = [](std::string_view, std::uint64_t, std::uint64_t) {};
};

/// `login@host`, or `name (login@host)` for someone who gave a name: a claim never hides the account.
[[nodiscard]] std::string local_person(std::string_view claimed_name);

}  // namespace lazaret::app
