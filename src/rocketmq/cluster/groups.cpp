#include "rocketmq/cluster/queues.hpp"
#include "rocketmq/net/json_body.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

bool is_system_group(std::string_view name) {
  return name == kToolsGroup || name == "FILTERSRV_CONSUMER" || name == "SELF_TEST_C_GROUP" ||
         name.starts_with("CID_ONS") || name.starts_with("CID_RMQ_SYS_");
}

/// Adds what one broker knows. Every member connects to each broker of its topics.
bool add_connections(const nlohmann::json& seen, broker::GroupInfo& group) {
  for (const auto& connection : seen.at("connectionSet")) {
    const std::string id = connection.at("clientId");
    const std::string address = connection.value("clientAddr", "");
    if (std::ranges::find(group.members, id, &broker::GroupMember::client_id) != group.members.end()) continue;
    group.members.push_back({.client_id = id, .host = address.substr(0, address.rfind(':'))});
  }
  // Members of a broadcasting group keep their offsets to themselves.
  if (group.members.empty() || seen.value("messageModel", "") == "BROADCASTING") return true;
  for (const auto& [topic, filter] : seen.at("subscriptionTable").items()) {
    if (std::ranges::find(group.topics, topic) == group.topics.end()) group.topics.push_back(topic);
  }
  return true;
}

}  // namespace

Result<std::vector<std::string>> Queues::groups() {
  LAZARET_ASSIGN(const auto brokers, directory_.brokers());
  std::set<std::string> names;
  Result<bool> answer = fail("no broker answers");
  for (auto& reply : client_->call_all(to_each(brokers, {.request = Request::all_groups}))) {
    if (!reply && answer) continue;
    answer = read_body(std::move(reply), {.action = "list the groups", .right = "Get on the cluster"},
                       [&](const nlohmann::json& all) {
                         for (const auto& [name, config] : all.at("subscriptionGroupTable").items()) {
                           if (!is_system_group(name)) names.insert(name);
                         }
                         return true;
                       });
    if (!answer && answer.error().kind == Error::Kind::denied) break;
  }
  LAZARET_TRY(answer);
  return std::vector(names.begin(), names.end());
}

Result<std::vector<broker::GroupInfo>> Queues::describe_groups(std::span<const std::string> names) {
  LAZARET_ASSIGN(const auto brokers, directory_.brokers());
  std::vector<Addressed> calls;
  for (const auto& name : names) {
    LAZARET_TRY(check_name("group", name));
    std::ranges::move(to_each(brokers, {.request = Request::group_connections, .fields = {{"consumerGroup", name}}}),
                      std::back_inserter(calls));
  }
  auto replies = client_->call_all(std::move(calls));
  std::vector<broker::GroupInfo> groups;
  for (const auto& name : names) {
    const auto own = std::span(replies).subspan(groups.size() * brokers.size(), brokers.size());
    const Doing doing{.action = "see the members of group " + name, .right = "Get on Group:" + name};
    // A broker that is down has no members to tell of. If all are, "none" would be a guess.
    if (std::ranges::none_of(own, [](const auto& reply) { return reply.has_value(); }))
      LAZARET_TRY(expect_ok(own.front(), doing));
    broker::GroupInfo group{.name = name, .state = ""};
    for (auto& reply : own) {
      if (!reply || reply->code == Reply::group_offline) continue;
      LAZARET_TRY(
          read_body(std::move(reply), doing, [&](const nlohmann::json& seen) { return add_connections(seen, group); }));
    }
    std::ranges::sort(group.members, {}, &broker::GroupMember::client_id);
    group.state = group.members.empty() ? "Empty" : "Stable";
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace lazaret::rocketmq
