#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "lazaret/testing.hpp"

namespace lazaret::testing {

/// A simulation that keeps its log, and holds its trace against every promise when the test ends.
class Simulated : public ::testing::Test {
 protected:
  void start(Options options, std::unique_ptr<Handler> handler, const testing::Setup& setup = {}) {
    options.log = [this](LogLevel /*level*/, std::string_view line) { log.append(line).append("\n"); };
    simulation_.emplace(std::move(options), std::move(handler), setup);
  }

  void start(Options options, std::function<Verdict(const Record&)> handler, const testing::Setup& setup = {}) {
    start(std::move(options), raw(std::move(handler)), setup);
  }

  Simulation& sim() { return simulation_.value(); }
  const Trace::Item& item(std::size_t index) { return sim().trace().items.at(index); }

  /// A record whose value is `ok` is healthy.
  std::size_t send(const std::string& key, const std::string& value = "ok") {
    return sim().produce({.key = key, .value = value}, {.healthy = value == "ok"});
  }

  /// Healthy records, each of a key of its own.
  void send_healthy(int count) {
    for (int i = 0; i < count; ++i) send("key-" + std::to_string(keys_++));
  }

  /// `count` healthy records in each `interval`.
  void traffic(Duration lasting, int count, Duration interval) {
    for (const Time end = sim().now() + lasting; sim().now() < end; sim().run_for(interval)) send_healthy(count);
  }

  std::vector<std::int64_t> quarantined() {
    std::vector<std::int64_t> offsets;
    for (const auto& each : sim().trace().items) {
      if (each.quarantined) offsets.push_back(each.offset);
    }
    return offsets;
  }

  std::size_t handled() { return std::ranges::count_if(sim().trace().items, &Trace::Item::handled); }

  void TearDown() override {
    for (const auto& violation : simulation_ ? sim().violations() : std::vector<Violation>{}) {
      FAIL() << violation.promise << ": " << violation.what;
    }
  }

  std::string log;

 private:
  std::optional<Simulation> simulation_;
  int keys_ = 0;
};

}  // namespace lazaret::testing
