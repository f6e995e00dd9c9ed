#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <stdexcept>

#include "core/check_options.hpp"
#include "testing/process_model.hpp"

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;

Options completed(Options options) {
  if (options.group.empty()) options.group = "group";
  if (options.topics.empty()) options.topics = {"topic"};
  if (const auto checked = core::check_options(options); !checked) throw std::invalid_argument(checked.error().message);
  return options;
}

}  // namespace

struct Simulation::State {
  std::unique_ptr<Handler> handler;
  World world;
  ClusterModel cluster{world};
  CallEffects effects{};
  std::vector<std::shared_ptr<ProcessModel>> processes{world.setup.consumers};
  std::size_t deaths = 0;
  std::size_t finished_items = 0;  ///< Those before this are known to be finished.

  /// As a supervisor would.
  void launch(std::size_t slot) {
    processes[slot] = std::make_shared<ProcessModel>(world, cluster, *handler, effects, [this, slot](bool died) {
      deaths += died ? 1 : 0;
      processes[slot].reset();
      world.after(100ms + world.up_to(2s), [this, slot] { launch(slot); });
    });
    processes[slot]->start();
  }

  /// Does something at random times, for as long as its interval is not 0.
  void now_and_then(Duration Faults::* interval, const std::function<void()>& action) {
    if (world.setup.faults.*interval == 0s) return;
    world.after(world.up_to(2 * (world.setup.faults.*interval)), [this, interval, action] {
      if (world.setup.faults.*interval > 0s) action();
      now_and_then(interval, action);
    });
  }

  void to_any_process(const std::function<void(ProcessModel&)>& action) {
    if (const auto process = processes[world.below(processes.size())]) action(*process);
  }

  bool is_settled() {
    for (const auto& items = world.trace.items; finished_items < items.size(); ++finished_items) {
      const Trace::Item& item = items[finished_items];
      if (!item.committed_at || !(item.handled() || item.quarantined)) return false;
    }
    const auto waiting = [](const PartitionStatus& partition) { return partition.waiting > 0; };
    std::size_t owned = 0;
    for (const auto& process : processes) {
      const Status status = process ? process->status() : Status{};
      if (std::ranges::any_of(status.partitions, waiting)) return false;
      owned += status.partitions.size();
    }
    const auto caught_up = [](const auto& each) { return each.second.committed() == each.second.end(); };
    return owned == cluster.partitions().size() && std::ranges::all_of(cluster.partitions(), caught_up);
  }
};

Simulation::Simulation(Options options, std::unique_ptr<Handler> handler, Setup setup)
    : state_(new State{.handler = std::move(handler), .world = {completed(std::move(options)), setup}}) {
  State& state = *state_;
  state.world.trace.clock_skew = 2 * setup.faults.clock_error;
  for (std::size_t slot = 0; slot < setup.consumers; ++slot) state.launch(slot);
  state.now_and_then(&Faults::restart_interval, [&state] { state.to_any_process(&ProcessModel::stop); });
  state.now_and_then(&Faults::freeze_interval, [&state] {
    state.to_any_process([&](ProcessModel& process) { process.freeze(state.world.up_to(8s)); });
  });
  state.now_and_then(&Faults::compaction_interval, [&state] {
    for (auto& [id, partition] : state.cluster.partitions()) partition.compact();
  });
}

Simulation::~Simulation() = default;

std::size_t Simulation::produce(Message message, Placement placement) {
  World& world = state_->world;
  const std::size_t spread = message.key ? boost::hash<std::string>{}(*message.key) : world.trace.items.size();
  const auto partition = placement.partition.value_or(spread % world.setup.partitions);
  state_->cluster.announce_records();
  return state_->cluster.partition(world.options.topics.at(placement.topic), partition)
      .produce(std::move(message), placement.healthy, placement.gap);
}

std::size_t Simulation::redrive(std::size_t item, Message fixed) {
  const Trace::Item& original = state_->world.trace.items.at(item);
  state_->cluster.announce_records();
  return state_->cluster.partition(original.topic, original.partition).redrive(item, std::move(fixed));
}

void Simulation::run_for(Duration duration) { state_->world.run_until(now() + duration); }

bool Simulation::settle(Duration at_most) {
  Faults& faults = state_->world.setup.faults;
  faults = {.compaction_interval = faults.compaction_interval};
  // Twice in a row, because a replay that is under way shows nothing as waiting.
  int settled = 0;
  for (const Time end = now() + at_most; settled < 2 && now() < end; settled = state_->is_settled() ? settled + 1 : 0) {
    run_for(500ms);
  }
  return settled == 2;
}

void Simulation::kill(std::size_t consumer) {
  if (const auto process = state_->processes.at(consumer)) process->kill();
}

void Simulation::restart(std::size_t consumer) {
  if (const auto process = state_->processes.at(consumer)) process->stop();
}

void Simulation::refuse_writes(Duration duration) { state_->cluster.writes_refused_until = now() + duration; }
void Simulation::refuse_commits(Duration duration) { state_->cluster.commits_refused_until = now() + duration; }

void Simulation::spend(Duration duration) { state_->effects.takes += duration; }
void Simulation::hang() { state_->effects.hangs = true; }
void Simulation::crash() { state_->effects.crashes = true; }

Time Simulation::now() const { return state_->world.now(); }

const Trace& Simulation::trace() {
  Trace& trace = state_->world.trace;
  for (Trace::Item& item : trace.items) item.waiting = false;
  for (auto& [id, partition] : state_->cluster.partitions()) partition.note_waiting();
  trace.end = now();
  return trace;
}

std::vector<Violation> Simulation::violations() { return check(trace(), state_->world.options); }

std::int64_t Simulation::committed(std::int32_t partition, std::size_t topic) const {
  return state_->cluster.partition(state_->world.options.topics.at(topic), partition).committed();
}

Status Simulation::status(std::size_t consumer) const {
  const auto& process = state_->processes.at(consumer);
  return process ? process->status() : Status{};
}

std::size_t Simulation::deaths() const { return state_->deaths; }

}  // namespace lazaret::testing
