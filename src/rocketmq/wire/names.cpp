#include "rocketmq/wire/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "format/case_id.hpp"
#include "rocketmq/wire/compression.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr std::size_t kLongestName = 127;

}  // namespace

std::int32_t partition_of(std::string_view broker, std::int32_t queue) {
  constexpr std::string_view kUsual = "broker-";
  constexpr std::uint32_t kFirstHash = 100;
  constexpr std::uint32_t kHashes = 2'000'000;
  const bool usual =
      broker.size() == kUsual.size() + 1 && broker.starts_with(kUsual) && broker.back() >= 'a' && broker.back() <= 'z';
  const auto slot =
      usual ? broker.back() - 'a' : static_cast<std::int32_t>(kFirstHash + (body_checksum(broker) % kHashes));
  return (slot * kQueuesABroker) + queue;
}

std::string quarantine_topic(std::string_view pattern, std::string_view topic, std::string_view group) {
  std::string name(pattern);
  boost::replace_all(name, "{topic}", topic);
  boost::replace_all(name, "{group}", group);
  std::ranges::replace(name, '.', '_');
  return name;
}

std::string retry_topic(std::string_view topic, std::string_view group) {
  // Topic `a_b` of group `c` must not share a topic with `a` of `b_c`, so a digest tells them apart.
  const auto ending = fmt::format("_retry_{}", format::short_digest(fmt::format("{} {}", topic, group)).substr(0, 6));
  return fmt::format("{}_{}", topic, group).substr(0, kLongestName - ending.size()) + ending;
}

Result<> check_name(std::string_view kind, std::string_view name) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("%|_-").contains(static_cast<char>(letter));
  };
  if (!name.empty() && name.size() <= kLongestName && std::ranges::all_of(name, allowed)) return {};
  return fail(fmt::format("{:?} cannot be a RocketMQ {}: a name has up to {} letters, digits and _ - % |", name, kind,
                          kLongestName),
              Error::Kind::usage);
}

}  // namespace lazaret::rocketmq
