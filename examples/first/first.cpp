#include <iostream>
#include <lazaret/lazaret.hpp>

struct Fine {
  std::string loanId;
  std::int64_t cents;
};

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: first BROKERS GROUP TOPIC\n";
    return 2;
  }
  const auto outcome =
      lazaret::consume({.brokers = argv[1], .group = argv[2], .topics = {argv[3]}, .start = lazaret::Start::earliest},
                       lazaret::json<Fine>([](const Fine& fine) {
                         if (fine.cents < 0) return lazaret::reject("a fine cannot be negative");
                         std::clog << fine.loanId << " owes " << fine.cents << '\n';
                         return lazaret::done();
                       }));
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
