// Seeded workloads under seeded faults, held against every promise.
// LAZARET_TEST_SEEDS sets how many run; LAZARET_TEST_SEED replays one, with its log and trace.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <set>

#include "lazaret/testing.hpp"

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return text == nullptr ? otherwise : std::stoull(text);
}

/// A handler in another process: its death is a verdict, and no crash marks are needed.
class Remote final : public Handler {
 public:
  explicit Remote(std::unique_ptr<Handler> inner) : inner_(std::move(inner)) {}
  [[nodiscard]] Traits traits() const override { return {.blocking = false, .in_process = false}; }
  void start(Run& run) override { inner_->start(run); }

 private:
  std::unique_ptr<Handler> inner_;
};

class RandomSchedule {
 public:
  RandomSchedule(std::uint64_t seed, std::optional<int> break_rule, bool verbose = false) : random_(seed) {
    Options options = random_options();
    options.log =
        verbose
            ? Log([this](LogLevel, std::string_view line) { fmt::print("{:.4f} {}\n", seconds(sim_->now()), line); })
            : nullptr;
    form_ = pick({Form::blocking, Form::blocking, Form::batch, Form::remote});
    const Setup setup{.seed = seed,
                      .partitions = pick({1, 2, 3}),
                      .consumers = pick<std::size_t>({1, 2, 3}),
                      .faults = random_faults(),
                      .max_record_bytes = 4096,
                      .log_commits = verbose,
                      .break_rule = break_rule};
    sim_.emplace(std::move(options), handler(), setup);
    began_ = sim_->now();
  }

  std::vector<Violation> run() {
    const int keys = pick({1, 3, 8, 60});
    const int failing_percent = pick({3, 10, 30});
    for (int burst = 0; burst < 14; ++burst) {
      for (int i = pick({0, 1, 4, 25}); i > 0; --i) produce(keys, failing_percent);
      if (below(40) == 0) outage_until_ = sim_->now() + pick({1s, 8s});
      if (below(10) == 0) redrive_one();
      sim_->run_for(pick<Duration>({1ms, 30ms, 400ms, 2s}));
    }
    const bool settled = sim_->settle(2h);
    auto violations = sim_->violations();
    if (!settled) violations.push_back({.promise = "progress", .what = "the records never settled"});
    return violations;
  }

  void print_trace() {
    for (const Trace::Item& item : sim_->trace().items) {
      fmt::print("[{}] {} key {} {:.12} from {:.3f}{}{}{}{}:", item.partition, item.offset,
                 item.message.key.value_or("-"), item.message.value.value_or(""), seconds(item.produced_at),
                 item.redriven ? " redriven" : "", item.contested ? " contested" : "", item.waiting ? " waiting" : "",
                 item.committed_at ? "" : " uncommitted");
      for (const auto& call : item.calls)
        fmt::print(" {:.4f}#{}{}", seconds(call.start), call.attempt, call.succeeded ? "+" : "-");
      fmt::print("{}\n", item.quarantined ? fmt::format(" quarantined {:.4f}", seconds(item.quarantined->at)) : "");
    }
    for (const Time time : sim_->trace().unclean) fmt::print("unclean {:.4f}\n", seconds(time));
  }

 private:
  enum class Form : std::uint8_t { blocking, batch, remote };

  int below(int limit) { return static_cast<int>(random_() % limit); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return std::data(choices)[below(static_cast<int>(choices.size()))];
  }

  [[nodiscard]] double seconds(Time time) const { return std::chrono::duration<double>(time - began_).count(); }

  Options random_options() {
    Options options{
        .ordering = pick({Ordering::key, Ordering::key, Ordering::key, Ordering::partition, Ordering::none}),
        .concurrency = pick<std::size_t>({1, 2, 8}),
        .timeout = 500ms,
        .grace = 600ms,
        .retry = {.delays = {pick<Duration>({5ms, 200ms}), 1s, pick<Duration>({2s, 20s})}, .max_age = 45s},
        .commit_interval = pick<Duration>({100ms, 1s, 5s}),
        .memory_budget = pick<std::size_t>({65'536, 1U << 25U})};
    if (below(2) == 0) options.retry.max_attempts = pick({2, 6});
    return options;
  }

  Faults random_faults() {
    return {.kill = pick({0.0, 0.0, 0.002, 0.02}),
            .failed_write = pick({0.0, 0.02, 0.3}),
            .failed_commit = pick({0.0, 0.02, 0.3}),
            .stalled_read = pick({0.0, 0.0, 0.05}),
            .restart_interval = pick({0s, 1s, 5s}),
            .freeze_interval = pick({0s, 0s, 4s}),
            .compaction_interval = pick({0s, 1s, 6s}),
            .clock_error = pick({0s, 10s})};
  }

  /// The value is a letter that says how the handler treats it, then a number that makes it unique.
  void produce(int keys, int failing_percent) {
    const char kind =
        below(100) >= failing_percent ? 'h' : pick({'1', '1', '1', '3', '4', 'l', 'a', 'r', 'x', 'c', 's', 'w'});
    Message message{.value = fmt::format("{}{} {}", kind, produced_++, std::string(pick({0, 0, 900}), '.'))};
    if (below(20) > 0) message.key = std::to_string(below(keys));
    if (below(4) == 0) message.headers = {{"a", "1"}, {"reason", std::nullopt}, {"a", ""}};
    if (kind == 'r' && below(4) == 0) message.value->append(6000, '.');
    sim_->produce(std::move(message),
                  {.healthy = std::string_view("h1l").contains(kind), .gap = pick({0, 0, 0, 0, 3, 5000})});
  }

  void redrive_one() {
    const auto& items = sim_->trace().items;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!items[i].quarantined || !redriven_.insert(i).second) continue;
      sim_->redrive(i,
                    {.key = items[i].message.key, .value = fmt::format("{}{} ", pick({'h', '4', 'r'}), produced_++)});
      return;
    }
  }

  Verdict handle(const Record& record) {
    const std::string_view value = record.value.value_or("");
    const int call = ++calls_[std::string(value)];
    sim_->spend(pick<Duration>({0us, 0us, 100us, 15ms}) / (form_ == Form::batch ? 10 : 1));
    if (sim_->now() < outage_until_) return retry("the dependency is down");
    switch (value.front()) {
      case '1': return call > 1 ? done() : retry("once");
      case '3': return call > 3 ? done() : retry("thrice");
      case '4': return call > 4 ? done() : retry("four times");
      case 'l': return call > 1 ? done() : later("not yet", 300ms);
      case 'a': return retry("always");
      case 'r': return reject("bad");
      case 'x': throw std::runtime_error("a bug");
      case 'c':
      case 'w': return die(value.front() == 'w');
      case 's':
        if (form_ == Form::batch) return retry("slow");
        sim_->spend(1h);
        return done();
      default: return done();
    }
  }

  Verdict die(bool by_hanging) {
    if (form_ == Form::remote) return Verdict({.failure_class = FailureClass::fatal, .reason = "connection lost"});
    by_hanging&& form_ != Form::batch ? sim_->hang() : sim_->crash();
    return done();
  }

  std::unique_ptr<Handler> handler() {
    if (form_ == Form::batch) {
      return raw_batch(
          [this](std::span<const Record> records) {
            for (const Record& record : records) {
              if (Verdict verdict = handle(record); verdict.failure() != nullptr) return verdict;
            }
            return done();
          },
          8);
    }
    auto blocking = raw([this](const Record& record) { return handle(record); });
    return form_ == Form::remote ? std::make_unique<Remote>(std::move(blocking)) : std::move(blocking);
  }

  std::mt19937_64 random_;
  Form form_ = Form::blocking;
  std::optional<Simulation> sim_;
  Time began_{};
  Time outage_until_{};
  int produced_ = 0;
  std::map<std::string, int> calls_;
  std::set<std::size_t> redriven_;
};

TEST(RandomSchedules, KeepEveryPromise) {
  const std::uint64_t only = from_environment("LAZARET_TEST_SEED", 0);
  const std::uint64_t last = only != 0 ? only : from_environment("LAZARET_TEST_SEEDS", 500);
  int failures = 0;
  for (std::uint64_t seed = std::max<std::uint64_t>(only, 1); seed <= last && failures < 10; ++seed) {
    RandomSchedule schedule(seed, std::nullopt, only != 0);
    const auto violations = schedule.run();
    if (only != 0) schedule.print_trace();
    if (violations.empty()) continue;
    ++failures;
    ADD_FAILURE() << "LAZARET_TEST_SEED=" << seed << " breaks " << violations.front().promise << ": "
                  << violations.front().what;
  }
}

TEST(RandomSchedules, AHandoverThatCopiesAFullQueueStaysWithinTheMemoryBudget) {
  EXPECT_TRUE(RandomSchedule(86'166, std::nullopt).run().empty());
}

struct BrokenRule {
  int rule;
  const char* promise;
};

class BreakingARule : public ::testing::TestWithParam<BrokenRule> {};

TEST_P(BreakingARule, MakesItsCheckerFail) {
  for (std::uint64_t seed = 1; seed <= 2000; ++seed) {
    const auto violations = RandomSchedule(seed, GetParam().rule).run();
    if (std::ranges::find(violations, GetParam().promise, &Violation::promise) == violations.end()) continue;
    EXPECT_TRUE(RandomSchedule(seed, std::nullopt).run().empty()) << "seed " << seed << " fails with the rule kept";
    fmt::print("seed {} breaks {}\n", seed, GetParam().promise);
    return;
  }
  FAIL() << "no seed broke " << GetParam().promise;
}

INSTANTIATE_TEST_SUITE_P(RetryLog, BreakingARule,
                         ::testing::Values(BrokenRule{1, "no-block"}, BrokenRule{2, "key-order"},
                                           BrokenRule{3, "key-order"}, BrokenRule{4, "no-loss"},
                                           BrokenRule{5, "bounded-attempts"}, BrokenRule{6, "key-order"}),
                         [](const auto& param) { return std::to_string(param.param.rule); });

}  // namespace
}  // namespace lazaret::testing
