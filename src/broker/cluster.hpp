#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/dialect.hpp"
#include "broker/topic.hpp"
#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

// The port through which everything but the consumer's loop sees a broker. Every call blocks, for a bounded time.

namespace lazaret::broker {

/// A topic's settings that decide whether it keeps what we write. An absent one takes the broker's default.
struct TopicSettings {
  std::optional<bool> compacts{};
  std::optional<bool> deletes{};               ///< Whether retention applies.
  std::optional<std::int64_t> retention_ms{};  ///< -1 is unlimited.
  std::optional<std::int64_t> retention_bytes{};
  std::optional<std::int64_t> tombstone_retention_ms{};
  std::optional<std::int64_t> segment_ms{};
  std::optional<std::int64_t> max_record_bytes{};
};

struct TopicSpec {
  std::string name;
  std::int32_t partitions = 1;
  std::int32_t replicas = 1;
  TopicSettings settings{};

  /// For RocketMQ, which has no settings of a topic's own: one queue is created on each broker of this topic.
  /// If it is empty, `partitions` queues are created on every broker.
  std::string beside{};
};

struct OffsetRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;  ///< One past the last.
};

struct Commit {
  std::int64_t offset = 0;
  std::string metadata{};  ///< On RocketMQ it stays through the commits of the group's own members.
};

struct StoredRecord {
  std::int64_t offset = 0;
  Time timestamp{};
  Message message{};
  std::string id{};  ///< As `format::Origin::message_id`.
};

struct Outgoing {
  TopicPartition to;
  Message message;
};

struct GroupMember {
  std::string client_id;
  std::string host;
  std::vector<TopicPartition> assignment{};
};

struct GroupInfo {
  std::string name;
  std::string state;  ///< In the broker's own words, such as `Stable` or `Empty`.
  std::vector<GroupMember> members{};
  std::vector<std::string> topics{};  ///< What the members share out, where the broker does not know who holds what.
};

/// What a partition holds.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t stable = 0;  ///< Where the oldest open transaction begins, or else `end`.
  std::int64_t end = 0;
};

/// A partition that has no leader has no extent.
using Extents = std::map<TopicPartition, std::optional<Extent>>;
using Commits = std::map<TopicPartition, Commit>;

/// What the caller may do to a topic or a group. Committing for a group is reading it.
struct Rights {
  bool read = true;
  bool write = true;
};

/// Something in a broker's own set-up that can lose records, or hinder their rescue.
struct Weakness {
  std::string check;
  bool severe = false;
  std::string subject;
  std::string finding;
  std::string fix;
};

/// Any number of threads may use one at once, and a callback may call it again.
class Cluster {
 public:
  virtual ~Cluster() = default;

  /// The same through every address of the cluster, and different for every cluster.
  [[nodiscard]] virtual std::string id() const = 0;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// What the broker's users call a partition, such as `broker-a:2`. Empty where they use its number.
  [[nodiscard]] virtual std::string queue_name(std::int64_t /*partition*/) const { return {}; }

  /// Fails with `not_found` for a missing topic, and with `denied` and the name of the right for a hidden one.
  virtual Result<TopicInfo> topic(const std::string& name) = 0;
  virtual Result<TopicSettings> settings(const std::string& topic) = 0;

  /// Creates the topic unless it exists, and returns once it can be written. An existing one is left as it is.
  /// Without the right to create it, the error holds the exact command for an administrator.
  virtual Result<TopicInfo> ensure_topic(const TopicSpec& spec) = 0;

  /// Adds partitions until there are at least this many. The error is as for `ensure_topic`.
  virtual Result<> ensure_partitions(const std::string& topic, std::int32_t partitions) = 0;

  /// The earliest and the end offset of each partition, in the order asked. An open transaction holds the end back.
  virtual Result<std::vector<OffsetRange>> offsets(std::span<const TopicPartition> partitions) = 0;

  /// The consumer groups that the caller may see, sorted.
  virtual Result<std::vector<std::string>> groups() = 0;

  /// In the order asked. A group that does not exist has no members.
  virtual Result<std::vector<GroupInfo>> describe_groups(std::span<const std::string> names) = 0;

  /// The group's commit for each partition, in the order asked. Does not join the group.
  virtual Result<std::vector<std::optional<Commit>>> committed(const std::string& group,
                                                               std::span<const TopicPartition> partitions) = 0;

  /// Every commit of each group, in the order asked. The requests go out together, and a refusal fails only its group.
  virtual Result<std::vector<Result<Commits>>> all_commits(std::span<const std::string> groups) = 0;

  /// Every partition of these topics, in a fixed number of requests a broker. Missing and hidden topics are left out.
  virtual Result<Extents> extents(std::span<const std::string> topics) = 0;

  /// The offset of the first record stamped at or after `time`, in the order asked. Nothing where there is none.
  virtual Result<std::vector<std::optional<std::int64_t>>> offsets_at(std::span<const TopicPartition> partitions,
                                                                      Time time) = 0;

  /// A broker that does not say is taken to allow everything.
  virtual Result<Rights> topic_rights(const std::string& topic) = 0;
  virtual Result<Rights> group_rights(const std::string& group) = 0;

  /// Commits on behalf of a group that has no members, and need not exist yet.
  virtual Result<> move_offsets(const std::string& group, const std::map<TopicPartition, Commit>& commits) = 0;

  /// Whether `redirect` works there. If not, the error says why a group's members must stop for its commit to move.
  virtual Result<> can_redirect(const TopicPartition& where) = 0;

  /// Moves one commit under running members, and no other. They follow when they next fetch.
  virtual Result<> redirect(const std::string& /*group*/, const TopicPartition& where, const Commit& /*commit*/) {
    return can_redirect(where);
  }

  /// Whether a member has followed a redirection to `offset`, where the commit must still be.
  virtual Result<bool> has_followed(const std::string& /*group*/, const TopicPartition& /*where*/,
                                    std::int64_t /*offset*/) {
    return true;
  }

  /// `group` may be empty.
  virtual Result<std::vector<Weakness>> weaknesses(const std::string& /*group*/,
                                                   std::span<const std::string> /*topics*/) {
    return {};
  }

  /// Gives the records of a range to `each`, in order, until it returns false. Commits nothing.
  /// Stops at the partition's end. Fails with `not_found` if the range begins outside what the partition holds.
  /// A `damaged` error names its batch, and is the same text wherever in that batch the range begins.
  virtual Result<> read(const TopicPartition& from, OffsetRange range,
                        const std::function<bool(StoredRecord&&)>& each) = 0;

  /// Writes in order, stamped with the present time, and returns once every record is acknowledged.
  /// After a failure, any of them may be stored.
  virtual Result<> write(std::span<const Outgoing> records) = 0;
};

}  // namespace lazaret::broker
