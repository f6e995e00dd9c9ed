#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <span>

#include "events.hpp"

namespace events {
namespace {

using lazaret::Record;
using lazaret::Verdict;
using testing::ElementsAre;

/// Three records, of which the second does not decode.
class ScriptedRun final : public lazaret::Run {
 public:
  std::vector<std::string> verdicts;

  const Record* next() override { return verdicts.size() < records_.size() ? &records_[verdicts.size()] : nullptr; }

  void finish(Verdict verdict) override {
    const lazaret::Failure* failure = verdict.failure();
    verdicts.push_back(failure == nullptr ? "done" : std::string(name(failure->failure_class)) + " " + failure->type);
  }

  void as_batch(const std::function<Verdict(const Record&)>& decode,
                const std::function<Verdict(std::size_t, std::size_t)>& call) override {
    for (const Record& record : records_) finish(decode(record));
    EXPECT_EQ(call(0, 2).failure(), nullptr);
  }

  Verdict caught() override { return lazaret::retry("thrown"); }
  void end() override {}

 private:
  std::vector<Record> records_{{.offset = 10, .value = R"({"amount":1})"},
                               {.offset = 11, .value = R"({"amount":null})"},
                               {.offset = 12, .value = R"({"amount":3})"}};
};

class JsonHandler : public testing::Test {
 protected:
  void run(const std::unique_ptr<lazaret::Handler>& handler) {
    ScriptedRun script;
    while (script.next() != nullptr) handler->start(script);
    EXPECT_THAT(script.verdicts, ElementsAre("done", "data json.null", "done"));
    EXPECT_EQ(handler->traits().decoder, "json:events::Order");
  }

  Verdict see(std::int64_t number) {
    seen.push_back(number);
    return lazaret::done();
  }

  std::vector<std::int64_t> seen;
};

TEST_F(JsonHandler, BlockingNeverSeesTheUndecodable) {
  run(lazaret::json<Order>([&](const Order& order) { return see(order.amount); }));
  run(lazaret::json<Order>(
      [&](const Order& order, const Record& record) { return see(record.offset + order.amount); }));
  EXPECT_THAT(seen, ElementsAre(1, 3, 11, 15));
}

TEST_F(JsonHandler, AsyncNeverSeesTheUndecodable) {
  run(lazaret::json_async<Order>(
      [&](const Order& order, lazaret::Completion complete) { complete(see(order.amount)); }));
  run(lazaret::json_async<Order>([&](const Order& /*order*/, const Record& record, lazaret::Completion complete) {
    complete(see(record.offset));
  }));
  EXPECT_THAT(seen, ElementsAre(1, 3, 10, 12));
}

TEST_F(JsonHandler, BatchNeverSeesTheUndecodable) {
  run(lazaret::json_batch<Order>(
      [&](std::span<const Order> orders) { return see((orders.front().amount * 10) + orders.back().amount); }));
  EXPECT_THAT(seen, ElementsAre(13));
}

}  // namespace
}  // namespace events
