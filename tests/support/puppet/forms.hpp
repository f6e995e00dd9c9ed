#pragma once

#include <memory>

#include "flags.hpp"
#include "lazaret/run.hpp"
#include "script.hpp"

namespace puppet {

/// The handler named by the flag `form`: blocking, async, batch, json, or sqlite with the flag `database`.
std::unique_ptr<lazaret::Handler> make_handler(const Flags& flags, const Script& script);

}  // namespace puppet
