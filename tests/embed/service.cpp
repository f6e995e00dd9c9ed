// Instantiates each form of handler, since templates are compiled by the user's compiler, and calls into the library.

#include <array>
#include <iostream>

#include "lazaret/consumer.hpp"
#include "lazaret/json.hpp"

struct Order {
  std::string id;
  std::vector<std::int64_t> amounts;
  std::optional<std::string> note;
};

int main() {
  using lazaret::Completion;
  using lazaret::done;
  using lazaret::Record;

  std::array handlers{
      lazaret::raw([](const Record&) { return done(); }),
      lazaret::raw_async([](const Record&, Completion complete) { complete(done()); }),
      lazaret::raw_batch([](std::span<const Record>) { return done(); }),
      lazaret::json<Order>([](const Order&) { return done(); }),
      lazaret::json_async<Order>([](const Order&, Completion complete) { complete(done()); }),
      lazaret::json_batch<Order>([](std::span<const Order>) { return done(); }),
  };
  for (auto& handler : handlers) {
    const auto outcome = lazaret::consume({}, std::move(handler));
    if (outcome || outcome.error().kind != lazaret::Error::Kind::usage) return 1;
  }
  const auto order = lazaret::from_json<Order>(R"({"id":"a","amounts":[1,2]})");
  if (!order || order->amounts.size() != 2) return 1;
  std::cout << "The library works when built with " << __VERSION__ << ".\n";
}
