#pragma once

#include <map>
#include <set>

#include "cases/desk.hpp"

// What a group has done with the records of a topic, as far as its commits, its retry log and the cases tell.

namespace lazaret::watch {

using Place = std::pair<std::int32_t, std::int64_t>;  ///< A partition and an offset.

struct Wait {
  std::optional<Time> due{};  ///< Nothing for one that only waits behind another.
  std::uint32_t attempts = 0;
  std::string reason{};
};

using Waits = std::map<Place, Wait>;

/// The columns of a case that tie it to its record.
struct CaseLink {
  std::string id{};
  cases::State state = cases::State::open;
  std::int64_t origin_partition = 0;
  std::int64_t origin_offset = 0;
  Time origin_time{};
  cases::Blob record_key{};
  cases::Blob business_key{};
  std::string plan{};
  std::string origin_message_id{};
};

class CaseLinks {
 public:
  /// The cases of a group on a topic, with those whose dead letter did not name its group.
  /// `condition` is on `cases c`, and has no parameters.
  [[nodiscard]] static Result<CaseLinks> load(const cases::Desk& desk, const std::string& group,
                                              const std::string& topic, std::string_view condition = "1 = 1");

  /// The timestamp tells a record from the one that had its place in a deleted topic of the same name.
  /// A record that has an id is known by that, since its case may not know its place.
  [[nodiscard]] const CaseLink* at(Place place, Time timestamp, const std::string& message_id) const;

  [[nodiscard]] const std::vector<CaseLink>& all() const { return all_; }

 private:
  std::vector<CaseLink> all_;
  std::multimap<Place, std::size_t> placed_;
  std::map<std::string, std::size_t> named_;
};

/// A part of a topic.
struct Stretch {
  std::optional<std::int64_t> partition{};
  std::optional<std::int64_t> first{};  ///< Offsets, both included.
  std::optional<std::int64_t> last{};
  std::optional<Time> since{};  ///< Of a record's timestamp, as is `until`.
  std::optional<Time> until{};
};

/// Each partition of a stretch, with the group's commit.
struct Span {
  broker::TopicPartition where;
  broker::OffsetRange held{};
  broker::OffsetRange range{};
  std::optional<std::int64_t> committed{};
};

/// The error names the partitions that there are.
[[nodiscard]] Result<> need_partition(const broker::Cluster& cluster, const broker::TopicInfo& topic,
                                      std::int64_t partition);

/// Fails if the group is not known on the topic.
[[nodiscard]] Result<std::vector<Span>> spans_of(broker::Cluster& cluster, const broker::TopicInfo& topic,
                                                 const std::string& group, const Stretch& stretch);

using EachRecord = std::function<void(const Span&, broker::StoredRecord&&)>;

[[nodiscard]] Result<> scan(const cases::Desk& desk, std::span<const Span> spans, const Stretch& stretch,
                            const EachRecord& each);

}  // namespace lazaret::watch
