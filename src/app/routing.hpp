#pragma once

#include "cases/desk.hpp"

// What differs between the brokers for commands: the names of our topics, and where a redriven record goes.

namespace lazaret::app {

[[nodiscard]] bool is_rocketmq(const broker::Cluster& cluster);

[[nodiscard]] std::string retry_topic_of(const broker::Cluster& cluster, const std::string& topic,
                                         const std::string& group);

[[nodiscard]] std::shared_ptr<cases::Routing> routing_for(std::shared_ptr<broker::Cluster> cluster);

[[nodiscard]] std::shared_ptr<cases::Routing> kafka_routing(std::shared_ptr<broker::Cluster> cluster);
[[nodiscard]] std::shared_ptr<cases::Routing> rocketmq_routing(std::shared_ptr<broker::Cluster> cluster);

}  // namespace lazaret::app
