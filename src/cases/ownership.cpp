#include "cases/ownership.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cases/direct.hpp"
#include "format/bytes.hpp"

namespace lazaret::cases {
namespace {

constexpr std::string_view kOwnerMark = "lzc1 ";
constexpr std::size_t kLongestOwnerName = 300;

/// The first partition that has a mark speaks for the topic, since one partition's commit is atomic.
Result<std::string> other_owner(const Desk& desk, const broker::TopicInfo& topic) {
  LAZARET_ASSIGN(const auto commits, desk.cluster->committed(kCollectorGroup, broker::partitions_of(topic)));
  const auto marked = std::ranges::find_if(
      commits, [](const auto& commit) { return commit && commit->metadata.starts_with(kOwnerMark); });
  if (marked == commits.end()) return "";
  std::string owner = marked->value_or(broker::Commit{}).metadata.substr(kOwnerMark.size());
  if (owner.starts_with(desk.store_id)) return "";
  owner.erase(0, owner.find(' ') + 1);
  format::make_text(owner);
  return owner;
}

/// The commit stays below a split record until all of its parts are in.
Result<> commit_positions(const Desk& desk, const Source& source, const broker::TopicInfo& topic) {
  std::string name = desk.store_name.substr(0, kLongestOwnerName);
  format::make_text(name);
  const auto metadata = fmt::format("{}{} {}", kOwnerMark, desk.store_id, name);
  std::map<broker::TopicPartition, broker::Commit> commits{{{source.topic, topic.nth(0)}, {.metadata = metadata}}};
  LAZARET_TRY(
      desk.db().run("SELECT part, coalesce((SELECT min(source_offset) FROM parts WHERE source = $1 AND "
                    "source_partition = p.part AND NOT "
                    "EXISTS (SELECT 1 FROM cases WHERE id = case_id)), next_offset) FROM positions p WHERE source = $1",
                    {source.id}, [&](const sql::Row& row) {
                      commits[{source.topic, static_cast<std::int32_t>(row.integer(0))}] = {.offset = row.integer(1),
                                                                                            .metadata = metadata};
                    }));
  std::erase_if(commits, [&](const auto& each) { return !topic.has(each.first.partition); });
  return desk.cluster->move_offsets(kCollectorGroup, commits);
}

}  // namespace

Result<std::string> assert_ownership(const Desk& desk, const Source& source, bool even_from_another) {
  LAZARET_ASSIGN(const auto topic, desk.cluster->topic(source.topic));
  LAZARET_ASSIGN(auto owner, other_owner(desk, topic));
  if (owner.empty() || even_from_another) {
    LAZARET_TRY(commit_positions(desk, source, topic));
    LAZARET_ASSIGN(owner, other_owner(desk, topic));  // Another store may have claimed it at the same moment.
  }
  if (owner != source.owner)
    LAZARET_TRY(desk.db().run("UPDATE sources SET owner = $1 WHERE id = $2", {owner, source.id}));
  return owner;
}

Result<> need_ownership(const Desk& desk, std::int64_t source_id) {
  LAZARET_ASSIGN(const auto found, sql::select<Source>(desk.db(), "sources WHERE id = $1", {source_id}));
  const Source& source = found.front();
  std::string owner = source.owner;
  if (desk.cluster && desk.cluster->id() != source.cluster) {
    return fail(
        fmt::format("the cases of {} came from cluster {}, and these brokers are cluster {}; check their address",
                    source.topic, source.cluster, desk.cluster->id()));
  }
  if (desk.cluster && !is_direct(source.topic)) {
    // A topic that is gone has no owner, and its cases live on.
    const auto topic = desk.cluster->topic(source.topic);
    if (!topic && topic.error().kind == Error::Kind::not_found) return {};
    LAZARET_ASSIGN(owner, assert_ownership(desk, source));
  }
  if (owner.empty()) return {};
  return fail(fmt::format("{0} is owned by another case store: {1}. This store may read its cases and not change them. "
                          "Use that store, or see `lazaret take-over {0}`",
                          source.topic, owner),
              Error::Kind::denied);
}

Result<std::int64_t> count_owned(const Desk& desk, const Selection& selection) {
  struct Share {
    std::int64_t source = 0;
    std::int64_t cases = 0;
  };
  LAZARET_ASSIGN(const auto shares,
                 sql::query<Share>(desk.db(),
                                   fmt::format("SELECT c.source, count(*) FROM cases c WHERE {} GROUP BY c.source",
                                               selection.condition),
                                   selection.params()));
  std::int64_t total = 0;
  for (const Share& share : shares) {
    LAZARET_TRY(need_ownership(desk, share.source));
    total += share.cases;
  }
  return total;
}

Result<TakeOver> take_over(const Desk& desk, const std::string& topic) {
  LAZARET_TRY(need_cluster(desk, "taking over"));
  LAZARET_ASSIGN(const auto found, sql::select<Source>(desk.db(), "sources WHERE cluster = $1 AND topic = $2",
                                                       {desk.cluster->id(), topic}));
  if (found.empty()) return fail(fmt::format("the store has never collected {}", topic), Error::Kind::not_found);
  TakeOver result{.topic = topic, .owner = desk.store_name, .executed = desk.execute};
  LAZARET_ASSIGN(const auto info, desk.cluster->topic(topic));
  LAZARET_ASSIGN(result.previous_owner, other_owner(desk, info));
  if (!desk.execute || result.previous_owner.empty()) return result;
  LAZARET_TRY(record_intent(desk, "take-over", 0, fmt::format("{} from {}", topic, result.previous_owner)));
  LAZARET_ASSIGN(const auto owner, assert_ownership(desk, found.front(), true));
  if (!owner.empty())
    return fail(fmt::format("{} committed for {} at the same moment; stop it and try again", owner, topic));
  return result;
}

}  // namespace lazaret::cases
