// A library's loan-return service, on Lazaret. plain.cpp is the same service without it.

#include <cstdio>
#include <cstdlib>
#include <lazaret/lazaret.hpp>
#include <lazaret/rocketmq.hpp>

#include "loans.hpp"

using libraryd::LoanReturned;
using libraryd::Loans;

int main(int argc, char** argv) try {
  if (argc != 5) {
    std::fputs("usage: libraryd KAFKA_BROKERS|rocketmq://NAME_SERVERS GROUP TOPIC DATABASE\n", stderr);
    return 2;
  }
  Loans loans(argv[4]);

  // A database error is thrown, and Lazaret retries the record later.
  auto handler = lazaret::json<LoanReturned>([&](const LoanReturned& event, const lazaret::Record& record) {
    if (event.fine < 0) return lazaret::reject("negative fine");
    if (event.loanId.empty()) return lazaret::reject("no loan id");
    const Loans::Outcome outcome = loans.mark_returned(event);
    if (outcome == Loans::Outcome::unknown) return lazaret::later("loan not synced yet");
    if (outcome == Loans::Outcome::written_off) return lazaret::reject("the loan was written off");
    const bool no_effect = outcome == Loans::Outcome::duplicate || outcome == Loans::Outcome::outdated;
    std::printf("offset %ld: %s\n", record.offset,
                no_effect ? "seen before or outdated, so nothing changes" : "handled");
    std::fflush(stdout);
    return lazaret::done();
  });

  lazaret::Options options;
  options.brokers = argv[1];
  options.group = argv[2];
  options.topics = {argv[3]};
  options.start = lazaret::Start::earliest;
  if (constexpr std::string_view kRocketMq = "rocketmq://"; options.brokers.starts_with(kRocketMq)) {
    const char* store = std::getenv("LAZARET_STORE");
    options.brokers.erase(0, kRocketMq.size());
    options.protocol = lazaret::rocketmq::protocol({.store = store != nullptr ? store : ""});
  }
  const auto outcome = lazaret::consume(std::move(options), std::move(handler));
  if (!outcome) throw std::runtime_error(outcome.error().message);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "libraryd: %s\n", error.what());
  return 1;
}
