// Quarantines the orders that have no amounts. It also makes each form of handler, since templates are compiled by the
// user's compiler.

#include <array>
#include <iostream>
#include <lazaret/lazaret.hpp>

struct Order {
  std::string id;
  std::vector<std::int64_t> amounts;
  std::optional<std::string> note;
};

int main(int argc, char** argv) {
  using lazaret::Completion;
  using lazaret::done;
  using lazaret::Record;
  if (argc != 4) return 2;

  std::array handlers{
      lazaret::json<Order>(
          [](const Order& order) { return order.amounts.empty() ? lazaret::reject("empty") : done(); }),
      lazaret::json_async<Order>([](const Order&, Completion complete) { complete(done()); }),
      lazaret::json_batch<Order>([](std::span<const Order>) { return done(); }),
      lazaret::raw([](const Record&) { return done(); }),
      lazaret::raw_async([](const Record&, Completion complete) { complete(done()); }),
      lazaret::raw_batch([](std::span<const Record>) { return done(); }),
  };
  const auto outcome =
      lazaret::consume({.brokers = argv[1], .group = argv[2], .topics = {argv[3]}, .start = lazaret::Start::earliest},
                       std::move(handlers.front()));
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
