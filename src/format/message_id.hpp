#pragma once

#include <string_view>

namespace lazaret::format {

/// The part of `Origin::message_id` that producers and RocketMQ's tools know as the message id.
[[nodiscard]] inline std::string_view producers_id(std::string_view id) {
  for (int part = 0; part < 2; ++part) id = id.substr(0, id.rfind('-'));
  return id;
}

}  // namespace lazaret::format
