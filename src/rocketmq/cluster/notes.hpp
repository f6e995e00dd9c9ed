#pragma once

#include "rocketmq/cluster/directory.hpp"

// A commit's metadata. RocketMQ has none, but keeps a group's offset for any queue id, so the text is kept seven bytes
// to an offset under ids that follow from its checksum. One more offset points to it, which makes a change atomic.
// docs/formats/case-store.md has the numbers.

namespace lazaret::rocketmq {

/// The queue id whose offset points to a queue's note.
[[nodiscard]] inline std::int32_t note_pointer_of(std::int32_t queue) { return 1'000'000 + queue; }

/// Empty for a pointer that is 0, or whose text is not all there.
[[nodiscard]] Result<std::string> read_note(Client& client, const std::string& group, const Queue& queue,
                                            std::int64_t pointer);

/// Writes only what differs. Fails with `not_found` if a broker lacks the group.
[[nodiscard]] Result<> write_notes(Client& client, const std::string& group,
                                   std::span<const std::pair<Queue, std::string>> notes);

[[nodiscard]] Doing reading_commits(const std::string& group, const std::string& topic);
[[nodiscard]] Doing committing(const std::string& group, const std::string& topic);

}  // namespace lazaret::rocketmq
