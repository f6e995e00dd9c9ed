// Lazaret through its public API, with its default ordering and deadline.

#include "lazaret/lazaret.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "lazaret/rocketmq.hpp"
#include "tally.hpp"

namespace bench {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

/// Stands in for an asynchronous client: it completes each call after the same wait, on a thread of its own.
class SlowService {
 public:
  SlowService(Tally& tally, milliseconds wait)
      : tally_(tally), wait_(wait), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  void call(Loan loan, lazaret::Completion complete) {
    const std::scoped_lock lock(mutex_);
    calls_.push_back({.due = steady_clock::now() + wait_, .loan = std::move(loan), .complete = std::move(complete)});
    arrived_.notify_one();
  }

 private:
  struct Call {
    steady_clock::time_point due;
    Loan loan;
    lazaret::Completion complete;
  };

  void serve(const std::stop_token& stop) {
    for (std::deque<Call> taken; !stop.stop_requested(); taken.clear()) {
      if (std::unique_lock lock(mutex_); arrived_.wait(lock, stop, [&] { return !calls_.empty(); })) taken.swap(calls_);
      for (Call& call : taken) {
        std::this_thread::sleep_until(call.due);
        tally_.handle(call.loan);
        call.complete(lazaret::done());
      }
    }
  }

  Tally& tally_;
  milliseconds wait_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Call> calls_;
  std::jthread thread_;
};

std::unique_ptr<lazaret::Handler> make_handler(const Arguments& arguments, Tally& tally) {
  const milliseconds wait(arguments.number("wait_ms", "0"));
  const std::string mode = arguments.text("mode", "blocking");
  if (mode == "async") {
    return lazaret::json_async<Loan>(
        [service = std::make_unique<SlowService>(tally, wait)](Loan loan, lazaret::Completion complete) {
          service->call(std::move(loan), std::move(complete));
        });
  }
  if (mode == "stuck") {
    return lazaret::json<Loan>([](const Loan& /*loan*/) { return lazaret::later("not yet", std::chrono::hours(1)); });
  }
  const auto note = [&tally, wait](const auto& loan) {
    if (tally.rejects(loan)) return lazaret::reject("negative fine");
    if (tally.fails_once(loan)) return lazaret::later("not yet");
    if (wait.count() != 0) std::this_thread::sleep_for(wait);
    tally.handle(loan);
    return lazaret::done();
  };
  return is_brief(arguments) ? lazaret::json<BriefLoan>(note) : lazaret::json<Loan>(note);
}

lazaret::Options make_options(const Arguments& arguments, const std::string& group) {
  lazaret::Options options{.brokers = arguments.text("brokers"),
                           .group = group,
                           .topics = {arguments.text("topic")},
                           .start = lazaret::Start::earliest,
                           .concurrency = static_cast<std::size_t>(arguments.number("concurrency", "1")),
                           .retry = {.rates = {10'000'000}},  // The peers have no such limit.
                           .quarantine_topic = "{topic}.{group}.quarantine",
                           .properties = arguments.properties()};
  if (const auto budget = arguments.number("budget_mib", "0"); budget != 0) options.memory_budget = budget << 20U;
  if (const auto store = arguments.text("store", ""); !store.empty())
    options.protocol = lazaret::rocketmq::protocol({.store = store});
  if (arguments.text("ordering", "key") == "partition") options.ordering = lazaret::Ordering::partition;
  return options;
}

/// Whether every record is in the retry log, with the commit past it.
bool all_wait(const lazaret::Status& status, std::int64_t records) {
  std::int64_t committed = 0;
  std::uint64_t waiting = 0;
  for (const auto& partition : status.partitions) {
    committed += std::max<std::int64_t>(partition.committed, 0);
    waiting += partition.waiting;
  }
  return committed == records && std::cmp_equal(waiting, records);
}

void consume(const Arguments& arguments) {
  each_round(arguments, [&](const std::string& group, Tally& tally) {
    lazaret::Consumer consumer(make_options(arguments, group), make_handler(arguments, tally));
    const bool stuck = arguments.text("mode", "") == "stuck";
    const auto finished = [&] {
      if (stuck) return all_wait(consumer.status(), arguments.number("records"));
      return tally.complete() && std::cmp_greater_equal(consumer.status().quarantined, arguments.number("poison", "0"));
    };
    const std::jthread watcher([&](const std::stop_token& stop) {
      while (!stop.stop_requested() && !finished() && !tally.stalled()) std::this_thread::sleep_for(milliseconds(20));
      consumer.stop();
    });

    const auto outcome = consumer.run();
    if (!outcome) throw std::runtime_error(outcome.error().message);
    if (stuck && tally.stalled()) throw std::runtime_error("the records did not all reach the retry log in time");
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_driver(argc, argv, bench::consume); }
