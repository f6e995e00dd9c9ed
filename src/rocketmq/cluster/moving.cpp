// Changing a group's offsets.

#include <fmt/format.h>

#include "core/try.hpp"
#include "rocketmq/cluster/notes.hpp"
#include "rocketmq/cluster/queues.hpp"

namespace lazaret::rocketmq {
namespace {

/// While a reset waits for a consumer, the broker answers `ok` to a commit, says this, and ignores it.
bool reset_is_waiting(const Frame& reply) { return reply.remark.contains("previously reset"); }

}  // namespace

Result<> Queues::move_offsets(const std::string& group,
                              const std::map<broker::TopicPartition, broker::Commit>& commits) {
  std::vector<std::pair<Queue, std::string>> notes;
  std::vector<Addressed> calls;
  for (const auto& [where, commit] : commits) {
    LAZARET_ASSIGN(auto queue, directory_.find(where));
    calls.push_back(
        {.address = queue.shard.address, .call = commit_offset_call(group, queue.topic, queue.id, commit.offset)});
    notes.emplace_back(std::move(queue), commit.metadata);
  }
  auto replies = client_->call_all(calls);
  for (std::size_t i = 0; const auto& [where, commit] : commits) {
    if (replies[i] && replies[i]->code == Reply::no_group) {
      LAZARET_TRY(client_->ensure_group(calls[i].address, group, false));
      replies[i] = client_->call(calls[i].address, calls[i].call);
    }
    LAZARET_ASSIGN(const Frame reply, expect_ok(std::move(replies[i]), committing(group, where.topic)));
    if (reset_is_waiting(reply)) LAZARET_TRY(reset(group, notes[i].first, commit.offset));
    ++i;
  }
  return write_notes(*client_, group, notes);
}

Result<> Queues::can_redirect(const broker::TopicPartition& where) {
  LAZARET_ASSIGN(const auto queue, directory_.find(where));
  auto config = directory_.config(queue.shard);
  if (!config)
    return fail(fmt::format("it is not known whether {} can move one queue's offset under them ({})",
                            queue.shard.broker, config.error().message),
                config.error().kind);
  if ((*config)["useServerSideResetOffset"] == "true") return {};
  return fail(fmt::format("without useServerSideResetOffset=true, {} cannot move one queue's offset under them",
                          queue.shard.broker),
              Error::Kind::usage);
}

/// A broker without useServerSideResetOffset ignores the queue and the offset, and resets every queue by the time.
/// Should the setting change after we have read it, this time and `isForce` leave every offset where it is.
Result<> Queues::reset(const std::string& group, const Queue& queue, std::int64_t offset) {
  // Given -1 for either, a broker goes to the end.
  if (queue.id < 0 || offset < 0)
    return fail(fmt::format("{} has no offset {}", queue.name(), offset), Error::Kind::usage);
  Call call{.request = Request::reset_offset,
            .fields = {{"topic", queue.topic},
                       {"group", group},
                       {"queueId", std::to_string(queue.id)},
                       {"offset", std::to_string(offset)},
                       {"timestamp", "-1"},
                       {"isForce", "false"}}};
  LAZARET_TRY(expect_ok(client_->call(queue.shard.address, std::move(call)), committing(group, queue.topic)));
  return {};
}

Result<> Queues::redirect(const std::string& group, const broker::TopicPartition& where, const broker::Commit& commit) {
  LAZARET_TRY(can_redirect(where));
  LAZARET_ASSIGN(const auto queue, directory_.find(where));
  const std::pair note(queue, commit.metadata);
  LAZARET_TRY(write_notes(*client_, group, {&note, 1}));
  return reset(group, queue, commit.offset);
}

/// A broker reports a reset's offset as the group's at once. Only its answer to a commit tells the two apart.
Result<bool> Queues::has_followed(const std::string& group, const broker::TopicPartition& where, std::int64_t offset) {
  LAZARET_ASSIGN(const auto queue, directory_.find(where));
  LAZARET_ASSIGN(const Frame reply,
                 expect_ok(client_->call(queue.shard.address, commit_offset_call(group, queue.topic, queue.id, offset)),
                           committing(group, queue.topic)));
  return !reset_is_waiting(reply);
}

}  // namespace lazaret::rocketmq
