// A library's loan-return service, on Lazaret. plain.cpp is the same service without it.

#include <cstdio>
#include <lazaret/lazaret.hpp>

#include "loans.hpp"

using libraryd::LoanReturned;
using libraryd::Loans;

int main(int argc, char** argv) try {
  if (argc != 5) {
    std::fputs("usage: libraryd BROKERS GROUP TOPIC DATABASE\n", stderr);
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

  const auto outcome =
      lazaret::consume({.brokers = argv[1], .group = argv[2], .topics = {argv[3]}, .start = lazaret::Start::earliest},
                       std::move(handler));
  if (!outcome) throw std::runtime_error(outcome.error().message);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "libraryd: %s\n", error.what());
  return 1;
}
