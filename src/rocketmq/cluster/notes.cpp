#include "rocketmq/cluster/notes.hpp"

#include <fmt/format.h>

#include "core/try.hpp"
#include "rocketmq/cluster/connect.hpp"
#include "rocketmq/cluster/queues.hpp"
#include "rocketmq/wire/compression.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr std::size_t kBytesAnOffset = 7;
constexpr std::uint32_t kOffsetsANote = 128;
constexpr std::int64_t kNoteSizes = 1024;

std::int64_t pointer_to(std::string_view text) {
  return text.empty() ? 0 : (std::int64_t{body_checksum(text)} * kNoteSizes) + std::ssize(text);
}

std::int32_t piece_queue(std::int64_t pointer, std::size_t at_byte) {
  constexpr std::uint32_t kFirstPiece = 1U << 30U;
  const auto checksum = static_cast<std::uint32_t>(pointer / kNoteSizes);
  return static_cast<std::int32_t>(kFirstPiece + (checksum * kOffsetsANote % kFirstPiece) + (at_byte / kBytesAnOffset));
}

void add_pieces(const std::string& group, const Queue& queue, std::string_view text, std::vector<Addressed>& calls) {
  for (std::size_t at = 0; at < text.size(); at += kBytesAnOffset) {
    std::int64_t piece = 0;
    for (std::size_t i = std::min(at + kBytesAnOffset, text.size()); i-- > at;)
      piece = (piece * 256) + static_cast<unsigned char>(text[i]);
    calls.push_back({.address = queue.shard.address,
                     .call = commit_offset_call(group, queue.topic, piece_queue(pointer_to(text), at), piece)});
  }
}

}  // namespace

Doing reading_commits(const std::string& group, const std::string& topic) {
  return {.action = fmt::format("read the offsets of group {} on {}", group, topic),
          .right = fmt::format("Get on Group:{} and Topic:{}", group, topic)};
}

Doing committing(const std::string& group, const std::string& topic) {
  return {.action = fmt::format("move the offset of group {} on {}", group, topic),
          .right = fmt::format("Update on Group:{} and Topic:{}", group, topic)};
}

Result<std::string> read_note(Client& client, const std::string& group, const Queue& queue, std::int64_t pointer) {
  const auto size = static_cast<std::size_t>(std::max<std::int64_t>(pointer, 0) % kNoteSizes);
  std::vector<Addressed> calls;
  for (std::size_t at = 0; at < std::min(size, kOffsetsANote * kBytesAnOffset); at += kBytesAnOffset) {
    calls.push_back(
        {.address = queue.shard.address, .call = committed_offset_call(group, queue.topic, piece_queue(pointer, at))});
  }
  std::string text;
  for (auto& reply : client.call_all(std::move(calls))) {
    if (reply && reply->code == Reply::not_found) return "";
    LAZARET_ASSIGN(auto piece, offset_in(std::move(reply), reading_commits(group, queue.topic)));
    for (std::size_t i = 0; i < kBytesAnOffset; ++i, piece /= 256) text += static_cast<char>(piece % 256);
  }
  text.resize(size);
  return pointer_to(text) == pointer ? text : "";
}

Result<> write_notes(Client& client, const std::string& group, std::span<const std::pair<Queue, std::string>> notes) {
  std::vector<Addressed> looks;
  for (const auto& [queue, text] : notes) {
    if (text.size() > kOffsetsANote * kBytesAnOffset)
      return fail("the metadata of a commit is too long for RocketMQ", Error::Kind::usage);
    looks.push_back(
        {.address = queue.shard.address, .call = committed_offset_call(group, queue.topic, note_pointer_of(queue.id))});
  }
  const auto present = client.call_all(std::move(looks));
  std::vector<Addressed> pieces;
  std::vector<Addressed> pointers;
  std::set<std::tuple<std::string, std::string, std::string_view>> written;
  for (std::size_t i = 0; i < notes.size(); ++i) {
    const auto& [queue, text] = notes[i];
    if (present[i] && present[i]->number("offset").value_or(0) == pointer_to(text)) continue;
    if (written.emplace(queue.shard.address, queue.topic, text).second) add_pieces(group, queue, text, pieces);
    pointers.push_back({.address = queue.shard.address,
                        .call = commit_offset_call(group, queue.topic, note_pointer_of(queue.id), pointer_to(text))});
  }
  for (auto* step : {&pieces, &pointers}) {
    for (auto& reply : client.call_all(std::move(*step)))
      LAZARET_TRY(expect_ok(std::move(reply), committing(group, notes.front().first.topic)));
  }
  return {};
}

Result<> leave_note(Client& client, const std::string& group, const std::string& topic, const std::string& text) {
  LAZARET_ASSIGN(auto queues, Directory(client).queues(topic));
  std::vector<std::pair<Queue, std::string>> notes;
  for (Queue& queue : queues) notes.emplace_back(std::move(queue), text);
  return write_notes(client, group, notes);
}

}  // namespace lazaret::rocketmq
