// Reading groups' offsets.

#include "rocketmq/cluster/notes.hpp"
#include "rocketmq/cluster/queues.hpp"
#include "rocketmq/net/json_body.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::rocketmq {
namespace {

/// Queues that have the same note are many, and the note is read once.
class NoteReader {
 public:
  explicit NoteReader(Client& client) : client_(client) {}

  Result<std::string> read(const std::string& group, const Queue& queue, std::int64_t pointer) {
    std::string& text = known_[pointer];
    if (pointer != 0 && text.empty()) {
      LAZARET_ASSIGN(text, read_note(client_, group, queue, pointer));
    }
    return text;
  }

 private:
  Client& client_;
  std::map<std::int64_t, std::string> known_;
};

std::vector<Result<std::optional<broker::Commit>>> commits_on(Client& client, const std::string& group,
                                                              std::span<const Queue> queues) {
  std::vector<Addressed> calls;
  for (const Queue& queue : queues) {
    for (const std::int32_t id : {queue.id, note_pointer_of(queue.id)})
      calls.push_back({.address = queue.shard.address, .call = committed_offset_call(group, queue.topic, id)});
  }
  auto replies = client.call_all(std::move(calls));
  NoteReader notes(client);
  const auto commit_at = [&](std::size_t i) -> Result<std::optional<broker::Commit>> {
    const auto offset_or = [&](Result<Frame>& reply, std::int64_t none) -> Result<std::int64_t> {
      if (reply && reply->code == Reply::not_found) return none;
      return offset_in(std::move(reply), reading_commits(group, queues[i].topic));
    };
    LAZARET_ASSIGN(const auto offset, offset_or(replies[2 * i], -1));
    if (offset < 0) return std::nullopt;
    LAZARET_ASSIGN(const auto pointer, offset_or(replies[(2 * i) + 1], 0));
    LAZARET_ASSIGN(auto note, notes.read(group, queues[i], pointer));
    return broker::Commit{.offset = offset, .metadata = std::move(note)};
  };
  std::vector<Result<std::optional<broker::Commit>>> commits;
  commits.reserve(queues.size());
  for (std::size_t i = 0; i < queues.size(); ++i) commits.push_back(commit_at(i));
  return commits;
}

using OffsetTable = std::map<std::string, std::map<std::string, std::int64_t>>;  ///< By `topic@group` and queue id.

Result<> add_commits(const OffsetTable::mapped_type& offsets, const std::string& group, Queue queue, NoteReader& notes,
                     broker::Commits& commits) {
  for (const auto& [id, offset] : offsets) {
    queue.id = format::number_from<std::int32_t>(id).value_or(-1);
    if (queue.id < 0 || queue.id >= kQueuesABroker || offset < 0) continue;
    const auto pointer = offsets.find(std::to_string(note_pointer_of(queue.id)));
    LAZARET_ASSIGN(auto note, notes.read(group, queue, pointer != offsets.end() ? pointer->second : 0));
    commits[queue.where()] = {.offset = offset, .metadata = std::move(note)};
  }
  return {};
}

/// A Lazaret group's retry topic holds receipts and records that are due, so its offsets say nothing of lag.
void hide_own_retry_topics(const std::string& group, broker::Commits& commits) {
  std::set<std::string> topics;
  for (const auto& [where, commit] : commits) topics.insert(where.topic);
  std::set<std::string> hidden;
  for (const auto& topic : topics) hidden.insert(retry_topic(topic, group));
  std::erase_if(commits, [&](const auto& each) { return hidden.contains(each.first.topic); });
}

}  // namespace

Result<std::vector<std::optional<broker::Commit>>> Queues::committed(
    const std::string& group, std::span<const broker::TopicPartition> partitions) {
  LAZARET_TRY(check_name("group", group));
  LAZARET_ASSIGN(const auto queues, directory_.find(partitions));
  std::vector<std::optional<broker::Commit>> all;
  if (zero_for_none_) {
    LAZARET_ASSIGN(const auto brokers, directory_.brokers());
    LAZARET_ASSIGN(auto tables, commits_from_tables({&group, 1}, brokers));
    LAZARET_ASSIGN(const auto table, tables.front());
    for (const auto& where : partitions)
      all.push_back(table.contains(where) ? std::optional(table.at(where)) : std::nullopt);
    return all;
  }
  for (auto& commit : commits_on(*client_, group, queues)) {
    LAZARET_ASSIGN(all.emplace_back(), commit);
  }
  return all;
}

/// Needs rights on the group and its topics only. A broker that does not answer is left out; `extents` shows it.
Result<broker::Commits> Queues::commits_of(const std::string& group, std::span<const BrokerSet> brokers) {
  LAZARET_TRY(check_name("group", group));
  std::set<std::string> topics;
  auto replies =
      client_->call_all(to_each(brokers, {.request = Request::topics_of_group, .fields = {{"group", group}}}));
  const bool answered = std::ranges::any_of(replies, [](const auto& reply) { return reply.has_value(); });
  for (auto& reply : replies) {
    if (!reply && answered) continue;
    if (reply && reply->code == Reply::unsupported) {
      LAZARET_ASSIGN(auto one, commits_from_tables({&group, 1}, brokers));
      return std::move(one.front());
    }
    LAZARET_ASSIGN(
        auto more,
        read_body(std::move(reply), {.action = "list the topics of group " + group, .right = "Get on Group:" + group},
                  [](const nlohmann::json& list) { return list.value("topicList", std::set<std::string>()); }));
    topics.merge(more);
  }
  std::vector<Queue> queues;
  for (const auto& topic : topics) {
    const auto found = directory_.queues(topic);
    if (found) queues.insert(queues.end(), found->begin(), found->end());
    if (!found && found.error().kind == Error::Kind::failed) return std::unexpected(found.error());
  }
  broker::Commits commits;
  for (std::size_t i = 0; auto& commit : commits_on(*client_, group, queues)) {
    if (!commit && commit.error().kind == Error::Kind::denied) return std::unexpected(commit.error());
    if (auto found = commit.value_or(std::nullopt)) commits[queues[i].where()] = std::move(*found);
    ++i;
  }
  return commits;
}

/// One request a broker, which needs a right on the cluster. RocketMQ 4 has no other way.
Result<std::vector<Result<broker::Commits>>> Queues::commits_from_tables(std::span<const std::string> groups,
                                                                         std::span<const BrokerSet> brokers) {
  std::map<std::string, broker::Commits, std::less<>> found;
  for (const auto& group : groups) found[group];
  auto replies = client_->call_all(to_each(brokers, {.request = Request::all_offsets}));
  const bool answered = std::ranges::any_of(replies, [](const auto& reply) { return reply.has_value(); });
  NoteReader notes(*client_);
  for (std::size_t i = 0; i < brokers.size(); ++i) {
    if (!replies[i] && answered) continue;
    LAZARET_ASSIGN(
        const auto table,
        read_body(std::move(replies[i]), {.action = "read the offsets of all groups", .right = "Get on the cluster"},
                  [](const nlohmann::json& all) { return all.at("offsetTable").get<OffsetTable>(); }));
    for (const auto& [key, offsets] : table) {
      const auto at = key.find('@');
      const auto group = found.find(std::string_view(key).substr(at + 1));
      if (group == found.end()) continue;
      const Queue queue{.shard = {.broker = brokers[i].name, .address = brokers[i].address},
                        .topic = key.substr(0, at)};
      LAZARET_TRY(add_commits(offsets, group->first, queue, notes, group->second));
    }
  }
  std::vector<Result<broker::Commits>> all;
  for (const auto& group : groups) all.emplace_back(found[group]);
  return all;
}

Result<std::vector<Result<broker::Commits>>> Queues::all_commits(std::span<const std::string> groups) {
  constexpr std::size_t kFewGroups = 8;
  LAZARET_ASSIGN(const auto brokers, directory_.brokers());
  std::vector<Result<broker::Commits>> all;
  if (groups.size() > kFewGroups) {
    auto at_once = commits_from_tables(groups, brokers);
    if (!at_once && at_once.error().kind != Error::Kind::denied) return at_once;
    if (at_once) all = std::move(*at_once);
  }
  while (all.size() < groups.size()) {
    all.push_back(commits_of(groups[all.size()], brokers));
    if (!all.back() && all.back().error().kind == Error::Kind::failed) return std::unexpected(all.back().error());
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (all[i]) hide_own_retry_topics(groups[i], *all[i]);
  }
  return all;
}

}  // namespace lazaret::rocketmq
