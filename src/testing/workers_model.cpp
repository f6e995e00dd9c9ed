#include "testing/workers_model.hpp"

#include <stdexcept>

namespace lazaret::testing {

/// Shows the handler a run of one record, so that simulated time can pass between the records of the real run.
class WorkersModel::OneCall final : public Run {
 public:
  OneCall(Run& real, const Record& record) : real_(real), record_(&record) {}

  const Record* next() override { return std::exchange(record_, nullptr); }
  void finish(Verdict given) override { verdict = std::move(given); }
  Verdict caught() override { return real_.caught(); }
  void end() override { is_over = true; }
  void as_batch(const std::function<Verdict(const Record&)>& /*decode*/,
                const std::function<Verdict(std::size_t, std::size_t)>& /*call*/) override {
    throw std::logic_error("a handler that takes batches must say so in its traits");
  }

  Verdict verdict;
  bool is_over = false;

 private:
  Run& real_;
  const Record* record_;
};

/// Passes a batch through, and notes each of its calls.
class WorkersModel::WholeBatch final : public Run {
 public:
  WholeBatch(WorkersModel& workers, Run& real) : workers_(workers), real_(real) {}

  const Record* next() override { return real_.next(); }
  void finish(Verdict verdict) override { real_.finish(std::move(verdict)); }
  Verdict caught() override { return real_.caught(); }
  void end() override {}

  void as_batch(const std::function<Verdict(const Record&)>& decode,
                const std::function<Verdict(std::size_t, std::size_t)>& call) override {
    const auto noting_decode = [&](const Record& record) {
      Verdict verdict = decode(record);
      if (verdict.failure() == nullptr) records.push_back(&record);
      return verdict;
    };
    real_.as_batch(noting_decode, [&](std::size_t first, std::size_t count) {
      if (!workers_.host_.client->survives()) return retry("the process is dead");
      Verdict verdict;
      try {
        verdict = call(first, count);
      } catch (...) {
        verdict = real_.caught();
      }
      const bool succeeded = verdict.failure() == nullptr;
      for (std::size_t i = first; i < first + count && (succeeded || count == 1); ++i)
        workers_.note(*records[i], succeeded);
      return verdict;
    });
  }

  std::vector<const Record*> records;

 private:
  WorkersModel& workers_;
  Run& real_;
};

void WorkersModel::submit(runtime::ActiveRun& run) {
  queue_.push_back(&run);
  start_runs();
}

void WorkersModel::start_runs() {
  for (; !queue_.empty() && running_ < host_.world.options.concurrency; queue_.pop_front()) {
    ++running_;
    host_.after(Duration(5),
                [this, &run = *queue_.front()] { host_.handler.traits().batching ? call_batch(run) : call_next(run); });
  }
}

void WorkersModel::ended(runtime::ActiveRun& run) {
  --running_;
  ended_.push_back(&run);
  host_.client->wake();
  start_runs();
}

void WorkersModel::call_next(runtime::ActiveRun& run) {
  const Record* record = run.next();
  if (record == nullptr) return run.end();
  if (!host_.client->survives()) return;
  host_.effects = {};
  const auto call = std::make_shared<OneCall>(run, *record);
  host_.handler.start(*call);
  if (!call->is_over) throw std::logic_error("in a simulation, an async handler must complete before it returns");
  note(*record, call->verdict.failure() == nullptr);
  spend(*record, [this, &run, call](bool interrupted) {
    run.finish(interrupted ? retry("interrupted") : std::move(call->verdict));
    call_next(run);
  });
}

void WorkersModel::call_batch(runtime::ActiveRun& run) {
  host_.effects = {};
  WholeBatch batch(*this, run);
  host_.handler.start(batch);
  if (batch.records.empty()) return run.end();
  spend(*batch.records.front(), [&run](bool /*interrupted*/) { run.end(); });
}

void WorkersModel::note(const Record& record, bool succeeded) {
  World& world = host_.world;
  const CallEffects& effects = host_.effects;
  PartitionModel& partition = host_.cluster.partition(record.topic, record.partition);
  Trace::Item& item = world.trace.items[partition.item_of(record)];
  succeeded = succeeded && !effects.hangs && !effects.crashes && effects.takes < world.options.timeout;
  const Duration takes =
      effects.hangs ? world.options.timeout + world.options.grace : std::min(effects.takes, world.options.timeout);
  item.calls.push_back({.start = world.now(),
                        .end = world.now() + takes,
                        .attempt = record.attempt,
                        .succeeded = succeeded,
                        .intact = record.message() == item.message,
                        .order = world.calls++});
  if (succeeded) item.kept_at = item.kept_at.value_or(world.now());
  item.contested = item.contested || !host_.cluster.owns(*host_.client, partition.assignment().id);
  if (effects.crashes) host_.client->dead = true;
}

void WorkersModel::spend(const Record& record, std::function<void(bool)> then) {
  if (host_.effects.hangs) return;
  struct Race {
    std::function<void(bool)> then;
    std::optional<std::stop_callback<std::function<void()>>> on_stop;

    void finish(bool interrupted) {
      on_stop.reset();
      if (then) std::exchange(then, nullptr)(interrupted);
    }
  };
  const auto race = std::make_shared<Race>(std::move(then));
  race->on_stop.emplace(record.stop_token(), [this, weak = std::weak_ptr(race)] {
    // A call that was cut short may have had its effect, and will be made again.
    if (const auto racing = weak.lock()) host_.after(Duration(5), [racing] { racing->finish(true); });
  });
  host_.after(host_.effects.takes + Duration(1), [race] { race->finish(false); });
}

}  // namespace lazaret::testing
