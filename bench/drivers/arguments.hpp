#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "lazaret/options.hpp"

namespace bench {

/// The `name=value` words that the harness passes to every driver. A name with a dot is a librdkafka property.
class Arguments {
 public:
  explicit Arguments(std::span<char*> words) {
    for (const std::string_view word : words.subspan(1)) {
      const auto equals = word.find('=');
      if (equals == std::string_view::npos) throw std::invalid_argument("expected name=value: " + std::string(word));
      const std::string name(word.substr(0, equals));
      (name.contains('.') ? properties_ : values_)[name] = word.substr(equals + 1);
    }
  }

  [[nodiscard]] std::string text(const std::string& name, const char* otherwise = nullptr) const {
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    if (otherwise == nullptr) throw std::invalid_argument(name + "=... is missing");
    return otherwise;
  }

  [[nodiscard]] std::int64_t number(const std::string& name, const char* otherwise = nullptr) const {
    return std::stoll(text(name, otherwise));
  }

  [[nodiscard]] const lazaret::Properties& properties() const { return properties_; }

 private:
  std::map<std::string, std::string> values_;
  lazaret::Properties properties_;
};

/// Runs a driver, and turns what it throws into a message and an exit code.
int run_driver(int argc, char** argv, void (*driver)(const Arguments&));

}  // namespace bench
