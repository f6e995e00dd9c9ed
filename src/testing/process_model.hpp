#pragma once

#include <functional>
#include <memory>

#include "kafka/log/kafka_source.hpp"
#include "runtime/engine.hpp"
#include "testing/workers_model.hpp"

namespace lazaret::testing {

/// One life of a consumer: the real engine and source, on the models.
class ProcessModel : public std::enable_shared_from_this<ProcessModel> {
 public:
  /// `on_exit` is told whether the process died. It should destroy it.
  ProcessModel(World& world, ClusterModel& cluster, Handler& handler, CallEffects& effects,
               std::function<void(bool)> on_exit);

  void start();
  void kill();
  void stop();
  void freeze(Duration duration);

  [[nodiscard]] Status status() const { return engine_.status(); }

 private:
  void after(Duration delay, std::function<void()> action);
  void wake_at(Time time);
  void step();
  void exit(bool died);

  World& world_;
  Host host_;
  std::function<void(bool)> on_exit_;
  core::Notices notices_;
  kafka::KafkaSource source_;
  WorkersModel workers_{host_};
  runtime::Engine engine_;

  Time wake_at_ = Time::max();
  Time frozen_until_{};
  bool stopping_ = false;
  bool expelled_ = false;
  bool exited_ = false;
};

}  // namespace lazaret::testing
