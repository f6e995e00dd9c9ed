#pragma once

#include <deque>
#include <functional>
#include <list>
#include <vector>

#include "runtime/active_run.hpp"
#include "testing/client_model.hpp"

namespace lazaret::testing {

/// What the handler says about the call that it is in.
struct CallEffects {
  Duration takes{};
  bool hangs = false;
  bool crashes = false;
};

/// What the workers need of the process that they are in.
struct Host {
  World& world;
  ClusterModel& cluster;
  Handler& handler;
  CallEffects& effects;
  std::shared_ptr<ClientModel> client;
  Duration clock_error;
  /// Runs an action after a delay, unless the process is dead by then; and not before it thaws.
  std::function<void(Duration, std::function<void()>)> after;
};

/// Runs handlers in simulated time. A call takes effect when it starts, and gives its verdict once its time has passed.
class WorkersModel final : public runtime::Workers {
 public:
  explicit WorkersModel(Host& host) : host_(host) {}

  void submit(runtime::ActiveRun& run) override;
  void ended(runtime::ActiveRun& run) override;
  void collect(std::vector<runtime::ActiveRun*>& ended) override { ended = std::exchange(ended_, {}); }
  [[nodiscard]] Time now() const override { return host_.world.now() + host_.clock_error; }

 private:
  // NOLINTBEGIN(*-virtual-class-destructor): they are final.
  class OneCall;
  class WholeBatch;
  // NOLINTEND(*-virtual-class-destructor)

  void start_runs();
  void call_next(runtime::ActiveRun& run);
  void call_batch(runtime::ActiveRun& run);

  /// Enters a call in the trace, with the effects that the handler has declared.
  void note(const Record& record, bool succeeded);

  /// Runs `then` when the call's time is up. Its argument says whether the stop token cut the call short.
  void spend(const Record& record, std::function<void(bool)> then);

  Host& host_;
  std::deque<runtime::ActiveRun*> queue_;
  std::size_t running_ = 0;
  std::vector<runtime::ActiveRun*> ended_;
};

}  // namespace lazaret::testing
