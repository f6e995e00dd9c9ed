#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lazaret/json.hpp"

namespace events {

struct Line {
  std::string sku;
  std::uint8_t count = 0;
  std::optional<std::string> note;

  bool operator==(const Line&) const = default;
};

struct Order {
  std::int64_t amount = 0;
  std::optional<bool> paid;
  std::optional<double> rate;
  std::optional<Line> gift;
  std::optional<std::vector<Line>> lines;
  std::optional<std::map<std::string, std::int32_t>> totals;

  bool operator==(const Order&) const = default;
};

struct Tree {
  std::vector<Tree> children;
};

/// "type: reason", or "" if the value decodes.
template <class Event = Order>
std::string complaint(lazaret::Bytes value) {
  Event event{};
  const auto verdict = lazaret::decode_json(value, event);
  return verdict.failure() == nullptr ? "" : verdict.failure()->type + ": " + verdict.failure()->reason;
}

}  // namespace events
