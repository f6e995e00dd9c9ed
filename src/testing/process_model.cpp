#include "testing/process_model.hpp"

#include <stdexcept>

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSessionTimeout = 2s;
constexpr Duration kStepTime = 10us;

kafka::SourceSettings settings_for(World& world, const Handler& handler) {
  kafka::SourceSettings settings{.traits = handler.traits(), .instance = std::to_string(world.below(UINT64_MAX))};
  if (world.setup.break_rule) settings.broken = static_cast<kafka::Rule>(*world.setup.break_rule);
  return settings;
}

}  // namespace

ProcessModel::ProcessModel(World& world, ClusterModel& cluster, Handler& handler, CallEffects& effects,
                           std::function<void(bool)> on_exit)
    : world_(world),
      host_{.world = world,
            .cluster = cluster,
            .handler = handler,
            .effects = effects,
            .client = std::make_shared<ClientModel>(world, cluster),
            .clock_error = world.up_to(2 * world.setup.faults.clock_error) - world.setup.faults.clock_error,
            .after = [this](Duration delay, std::function<void()> action) { after(delay, std::move(action)); }},
      on_exit_(std::move(on_exit)),
      notices_(world.options.log),
      source_(world.options, settings_for(world, handler), *host_.client, notices_),
      engine_(world.options, handler.traits(), source_, workers_, notices_, world.below(UINT64_MAX)) {}

void ProcessModel::start() {
  host_.client->wake = [this] { wake_at(world_.now() + kStepTime); };
  host_.cluster.join(host_.client);
  host_.client->wake();
}

void ProcessModel::after(Duration delay, std::function<void()> action) {
  world_.after(delay, [weak = weak_from_this(), action = std::move(action)] {
    const auto self = weak.lock();
    if (!self || self->exited_) return;
    if (self->world_.now() < self->frozen_until_) return self->after(self->frozen_until_ - self->world_.now(), action);
    action();
    if (self->host_.client->dead) self->exit(true);
  });
}

void ProcessModel::wake_at(Time time) {
  if (time >= wake_at_) return;
  wake_at_ = time;
  after(time - world_.now(), [this, time] {
    if (wake_at_ != time) return;
    wake_at_ = Time::max();
    step();
  });
}

void ProcessModel::step() {
  if (stopping_) engine_.stop();
  const Time now = workers_.now();
  const Time next = engine_.step(now);
  if (const auto& error = source_.error()) throw std::runtime_error(error->message);
  const std::size_t held = source_.bytes_held();
  world_.trace.peak_bytes = std::max(world_.trace.peak_bytes, held - std::min(held, host_.client->largest_fetch_bytes));
  if (engine_.flow() != Flow::normal) world_.excuse(1s);
  if (engine_.must_exit()) return kill();
  if (engine_.stopped()) return exit(host_.client->dead);
  wake_at(world_.now() + std::clamp(next - now, kStepTime, Duration(1s)));
}

void ProcessModel::kill() {
  const auto self = shared_from_this();
  exit(true);
}

void ProcessModel::stop() {
  stopping_ = true;
  world_.excuse(world_.options.grace + 5s);
  host_.client->wake();
}

void ProcessModel::freeze(Duration duration) {
  if (world_.now() < frozen_until_ || expelled_) return;
  frozen_until_ = world_.now() + duration;
  world_.excuse(duration);
  world_.trace.unclean.push_back(frozen_until_);  // Its deadlines pass meanwhile.
  if (duration < kSessionTimeout) return;
  expelled_ = true;
  world_.after(kSessionTimeout, [&world = world_, &cluster = host_.cluster, client = host_.client] {
    world.trace.unclean.push_back(world.now());
    cluster.remove(*client);
  });
  // It works on for a while before it hears that it is out.
  after(duration + world_.up_to(kSessionTimeout), [this] {
    world_.trace.unclean.push_back(world_.now());
    host_.client->learn_of_expulsion();
    expelled_ = false;
  });
}

void ProcessModel::exit(bool died) {
  if (std::exchange(exited_, true)) return;
  const auto client = host_.client;
  client->note_handover();
  client->dead = true;
  if (died || engine_.calls_running()) world_.trace.unclean.push_back(world_.now());
  world_.excuse(kSessionTimeout);
  world_.after(died ? kSessionTimeout : 0s, [&cluster = host_.cluster, client] { cluster.remove(*client); });
  on_exit_(died);
}

}  // namespace lazaret::testing
