#include "flags.hpp"

#include <sstream>
#include <stdexcept>
#include <vector>

#include "lazaret/rocketmq.hpp"

namespace puppet {
namespace {

std::vector<std::string> list_of(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

lazaret::Duration duration_of(const std::string& text) { return std::chrono::milliseconds(std::stoll(text)); }

lazaret::RetryPolicy retry_policy(const Flags& flags) {
  lazaret::RetryPolicy policy{.exceptions = {lazaret::on<std::invalid_argument>(lazaret::FailureClass::data)}};
  if (const auto value = flags.text("quick")) policy.quick = static_cast<std::uint32_t>(std::stoul(*value));
  if (const auto value = flags.text("max_attempts")) policy.max_attempts = std::stoul(*value);
  if (const auto value = flags.text("delays")) {
    policy.delays.clear();
    for (const auto& delay : list_of(*value)) policy.delays.push_back(duration_of(delay));
  }
  return policy;
}

std::shared_ptr<const lazaret::Protocol> rocketmq_protocol(const Flags& flags) {
  lazaret::rocketmq::Settings settings{.tags = list_of(flags.text("tags").value_or("")),
                                       .store = flags.text("store").value_or("")};
  if (const auto value = flags.text("invisible")) settings.invisible_time = duration_of(*value);
  return lazaret::rocketmq::protocol(std::move(settings));
}

}  // namespace

Flags::Flags(std::span<char*> arguments) {
  for (const std::string argument : arguments) {
    const auto equals = argument.find('=');
    if (equals == std::string::npos) throw std::invalid_argument(argument + " is not name=value");
    values_[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
}

std::optional<std::string> Flags::text(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

lazaret::Options Flags::options() const {
  using lazaret::Ordering;
  const std::map<std::string, Ordering> orderings{
      {"key", Ordering::key}, {"partition", Ordering::partition}, {"none", Ordering::none}};

  lazaret::Options options{.brokers = values_.at("brokers"),
                           .group = values_.at("group"),
                           .topics = list_of(values_.at("topics")),
                           .retry = retry_policy(*this)};
  for (const auto& [name, value] : values_) {
    if (name == "start") options.start = value == "latest" ? lazaret::Start::latest : lazaret::Start::earliest;
    if (name == "ordering") options.ordering = orderings.at(value);
    if (name == "concurrency") options.concurrency = std::stoul(value);
    if (name == "timeout_ms") options.timeout = duration_of(value);
    if (name == "grace") options.grace = duration_of(value);
    if (name == "commit_interval") options.commit_interval = duration_of(value);
    if (name == "memory_budget") options.memory_budget = std::stoul(value);
    if (name == "quarantine_topic") options.quarantine_topic = value;
    if (name == "store") options.protocol = rocketmq_protocol(*this);
    if (name == "acks" || name.contains('.')) options.properties[name] = value;
  }
  return options;
}

}  // namespace puppet
