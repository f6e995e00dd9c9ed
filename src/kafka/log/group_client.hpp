#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

// The seam between the consumer's logic and Kafka. librdkafka is on the other side in production, and a model of a
// cluster in the simulator. No call blocks; answers come as events.

namespace lazaret::kafka {

struct PartitionId {
  std::uint32_t topic = 0;  ///< An index into `Options::topics`.
  std::int32_t partition = 0;

  auto operator<=>(const PartitionId&) const = default;
};

/// A record of a source partition, or the news that the partition has none before `offset`.
struct Fetched {
  PartitionId from;
  std::int64_t offset = 0;
  Bytes key{};
  Bytes value{};
  void* handle = nullptr;  ///< Keeps the bytes alive until `GroupClient::release`. Null if this is not a record.
};

struct Assignment {
  PartitionId id;
  std::string topic_id;
  std::int64_t offset = 0;  ///< Where fetching starts: the commit, if there is one.
  std::string metadata{};   ///< The commit's.
  std::int64_t end = 0;
  std::int64_t log_end = 0;  ///< The end of the retry log, read after the commit was.
  Duration tombstone_retention{};
};

struct OffsetCommit {
  PartitionId id;
  std::int64_t offset = 0;
  std::string metadata{};

  bool operator==(const OffsetCommit&) const = default;
};

struct Write {
  enum class To : std::uint8_t { retry_log, quarantine };

  std::uint64_t token = 0;
  PartitionId source;
  To to = To::retry_log;
  Message message{};
  bool alone = false;  ///< Compressed, in a batch of its own: the way to get a large record in.
};

struct WriteResult {
  enum class Outcome : std::uint8_t {
    stored,
    too_large,  ///< The record, or the batch that it was in.
    failed,     ///< It may be stored all the same.
  };

  Outcome outcome = Outcome::stored;
  std::int64_t offset = -1;  ///< Negative if the broker did not say.
  std::string cause{};
};

class GroupEvents {
 public:
  virtual void on_assigned(const Assignment& assignment) = 0;

  /// The group waits for `GroupClient::revoked`. A partition that is `lost` already has another owner.
  virtual void on_revoking(std::span<const PartitionId> partitions, bool lost) = 0;

  virtual void on_written(PartitionId source, std::uint64_t token, const WriteResult& result) = 0;

  /// One result for each commit of the request, in its order.
  virtual void on_committed(std::span<const Result<>> results) = 0;

  /// From `GroupClient::follow`, in order. `on_log_passed` says that there are no more records before `offset`.
  virtual void on_log_record(PartitionId source, const Record& record) = 0;
  virtual void on_log_passed(PartitionId source, std::int64_t offset) = 0;

  /// From `GroupClient::load`: every record from the offset asked up to `until`, then the end of the load.
  /// `on_loaded` returns whether the load should go on.
  virtual bool on_loaded(PartitionId source, const Record& record) = 0;
  virtual void on_load_ended(PartitionId source, std::int64_t until, std::int64_t log_end) = 0;

  /// The partition has records that do not arrive. An empty cause says that they do again.
  virtual void on_unreadable(PartitionId source, std::string cause) = 0;

  /// Nothing more may be committed for the partition, and the consumer has to stop.
  virtual void on_invalid(PartitionId source, Error error) = 0;

  /// The consumer has to stop.
  virtual void on_error(Error error) = 0;

 protected:
  ~GroupEvents() = default;
};

class GroupClient {
 public:
  virtual ~GroupClient() = default;

  /// Delivers a bounded number of events. Returns whether more are ready.
  virtual bool poll(GroupEvents& events) = 0;

  /// Fills the front of `into` with what is ready, and returns how much that was.
  virtual std::size_t fetch(std::span<Fetched> into) = 0;
  virtual void release(void* handle) = 0;
  [[nodiscard]] virtual const detail::Backing& backing() const = 0;

  virtual void pause(PartitionId source) = 0;
  virtual void resume(PartitionId source, std::int64_t offset) = 0;

  /// Reads the partition's retry log from here on, instead of from wherever it was, until the partition is revoked.
  virtual void follow(PartitionId source, std::int64_t offset) = 0;

  /// Reads a stretch of the retry log. One load at a time for each partition.
  virtual void load(PartitionId source, std::int64_t offset) = 0;

  /// Answered by exactly one `on_written`.
  virtual void write(const Write& write) = 0;

  /// One request at a time.
  virtual void commit(std::span<const OffsetCommit> commits) = 0;

  virtual void revoked() = 0;
};

}  // namespace lazaret::kafka
