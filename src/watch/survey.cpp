#include "watch/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "cases/ownership.hpp"
#include "core/try.hpp"
#include "watch/isolate.hpp"

namespace lazaret::watch {
namespace {

struct SeenGroup {
  broker::GroupInfo info{};
  broker::Commits commits{};
  std::set<std::string> topics{};
};

Result<std::vector<SeenGroup>> see_groups(broker::Cluster& cluster, const Scope& scope, std::vector<Error>& troubles) {
  auto names = scope.groups | std::ranges::to<std::set>() | std::ranges::to<std::vector>();
  if (names.empty()) {
    LAZARET_ASSIGN(names, cluster.groups());
    std::erase(names, cases::kCollectorGroup);
  }
  LAZARET_ASSIGN(auto commits, cluster.all_commits(names));
  std::vector<SeenGroup> groups;
  std::vector<std::string> visible;
  for (auto [group, result] : std::views::zip(names, commits)) {
    if (result) {
      visible.push_back(group);
      groups.push_back({.commits = *std::move(result)});
    } else if (!scope.groups.empty()) {
      troubles.push_back(result.error());
    }
  }
  LAZARET_ASSIGN(auto infos, cluster.describe_groups(visible));
  for (auto [group, info] : std::views::zip(groups, infos)) {
    group.info = std::move(info);
    for (const auto& partition : group.commits | std::views::keys) group.topics.insert(partition.topic);
    for (const auto& member : group.info.members) {
      for (const auto& partition : member.assignment) group.topics.insert(partition.topic);
    }
    group.topics.insert(group.info.topics.begin(), group.info.topics.end());
    if (!scope.topics.empty())
      std::erase_if(group.topics, [&](const auto& topic) { return !std::ranges::contains(scope.topics, topic); });
  }
  return groups;
}

void add_sightings(const broker::Cluster& cluster, const SeenGroup& group, const broker::Extents& extents,
                   const HaltOf& halt_of, std::vector<Sighting>& found) {
  const auto& members = group.info.members;
  std::map<broker::TopicPartition, std::size_t> holders;
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const auto& partition : members[i].assignment) holders[partition] = i;
  }
  const bool rebalancing = !members.empty() && group.info.state != "Stable";
  for (const auto& topic : group.topics) {
    const bool subscribed = std::ranges::contains(group.info.topics, topic);
    for (auto each = extents.lower_bound({.topic = topic}); each != extents.end() && each->first.topic == topic;
         ++each) {
      Sighting seen{.group = group.info.name,
                    .where = each->first,
                    .extent = each->second,
                    .held = rebalancing || subscribed,
                    .rebalancing = rebalancing,
                    .queue = cluster.queue_name(each->first.partition)};
      if (subscribed && members.size() == 1) holders[seen.where] = 0;
      if (const auto holder = holders.find(seen.where); holder != holders.end()) {
        seen.held = true;
        seen.client = members[holder->second].client_id;
        seen.host = members[holder->second].host;
        seen.member = holder->second;
      }
      if (const auto commit = group.commits.find(seen.where); commit != group.commits.end()) {
        seen.committed = commit->second.offset;
        if (seen.held) seen.halt = halt_of(commit->second.metadata);
        seen.isolated = subscribed && was_isolated(commit->second);
      }
      found.push_back(std::move(seen));
    }
  }
}

}  // namespace

Result<Survey> survey(broker::Cluster& cluster, const Scope& scope, const HaltOf& halt_of) {
  Survey result;
  // Commits before ends, so that a commit past the end is never just a matter of timing.
  LAZARET_ASSIGN(const auto groups, see_groups(cluster, scope, result.troubles));
  std::vector<std::string> topics;
  for (const auto& group : groups) topics.append_range(group.topics);
  LAZARET_ASSIGN(const auto extents, cluster.extents(topics));
  for (const auto& group : groups) {
    const auto before = result.partitions.size();
    add_sightings(cluster, group, extents, halt_of, result.partitions);
    if (result.partitions.size() > before || scope.groups.empty()) continue;
    const auto which =
        scope.topics.empty() ? "any topic that you may describe" : fmt::format("{}", fmt::join(scope.topics, ", "));
    result.troubles.push_back(
        {.message = fmt::format("group {} has no commit and no member on {}; check the names and the cluster",
                                group.info.name, which),
         .kind = Error::Kind::not_found});
  }
  return result;
}

}  // namespace lazaret::watch
