#include "app/routing.hpp"

#include "kafka/log/entry.hpp"
#include "rocketmq/cluster/connect.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::app {

bool is_rocketmq(const broker::Cluster& cluster) { return cluster.dialect().name == rocketmq::kBrokerName; }

std::string retry_topic_of(const broker::Cluster& cluster, const std::string& topic, const std::string& group) {
  return is_rocketmq(cluster) ? rocketmq::retry_topic(topic, group) : kafka::retry_topic(topic, group);
}

std::shared_ptr<cases::Routing> routing_for(std::shared_ptr<broker::Cluster> cluster) {
  const auto make = is_rocketmq(*cluster) ? rocketmq_routing : kafka_routing;
  return make(std::move(cluster));
}

}  // namespace lazaret::app
