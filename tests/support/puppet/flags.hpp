#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "lazaret/options.hpp"

namespace puppet {

/// Arguments of the form `name=value`. A name with a dot in it is a Kafka property. Times are in milliseconds.
class Flags {
 public:
  explicit Flags(std::span<char*> arguments);

  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] lazaret::Options options() const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace puppet
