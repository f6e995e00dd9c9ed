#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/try.hpp"
#include "rocketmq/net/client.hpp"

namespace lazaret::rocketmq {

/// Reads a reply's body with `read`, which may throw what nlohmann does.
template <class Read>
auto read_body(Result<Frame> reply, const Doing& doing, const Read& read)
    -> Result<decltype(read(nlohmann::json()))> try {
  LAZARET_ASSIGN(const Frame frame, expect_ok(std::move(reply), doing));
  return read(nlohmann::json::parse(standard_json(frame.body)));
} catch (const nlohmann::json::exception& error) {
  return fail(fmt::format("cannot {}: the reply is not what RocketMQ sends ({})", doing.action, error.what()));
}

}  // namespace lazaret::rocketmq
