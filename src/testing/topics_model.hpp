#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kafka/log/entry.hpp"
#include "kafka/log/group_client.hpp"
#include "testing/world.hpp"

namespace lazaret::testing {

inline constexpr Duration kTombstoneRetention = std::chrono::seconds(10);
inline constexpr std::string_view kTopicId = "simulated";

/// One source partition with its retry log, its share of the quarantine topic, and the group's commit.
class PartitionModel {
 public:
  struct Logged {
    Message message;
    Time at;
  };

  PartitionModel(World& world, kafka::PartitionId id) : world_(world), id_(id) {}

  std::size_t produce(Message message, bool healthy, std::int64_t gap);
  std::size_t redrive(std::size_t item, Message fixed);

  /// Notes that a consumer is trying to write this.
  void attempted(const kafka::Write& write);
  void refused_for_size(const kafka::Write& write);

  /// Stores a write, and returns its offset.
  std::int64_t store(const kafka::Write& write, bool by_owner);
  void commit(const kafka::OffsetCommit& commit);
  void compact();

  [[nodiscard]] kafka::Assignment assignment() const;

  /// The item that a handler was called with.
  [[nodiscard]] std::size_t item_of(const Record& record) const;

  /// Sets `waiting` for what a new owner would find in the retry log.
  void note_waiting();

  [[nodiscard]] const std::map<std::int64_t, std::size_t>& source() const { return source_; }
  [[nodiscard]] const std::map<std::int64_t, Logged>& log() const { return log_; }
  [[nodiscard]] std::int64_t end() const { return end_; }
  [[nodiscard]] std::int64_t log_end() const { return log_end_; }
  [[nodiscard]] std::int64_t committed() const { return commit_.offset; }

 private:
  [[nodiscard]] Trace::Item& item_of(const Message& in_log) const;
  [[nodiscard]] Trace::Item& item_of(const format::Envelope& envelope) const;
  [[nodiscard]] std::optional<format::Envelope> assemble(const Message& stored);
  void keep(Trace::Item& item);
  void lose_cover(const Message& tombstone);

  World& world_;
  kafka::PartitionId id_;
  std::map<std::int64_t, std::size_t> source_;  ///< Offsets, with their items.
  std::int64_t end_ = 0;
  std::map<std::int64_t, Logged> log_;
  std::int64_t log_end_ = 0;
  std::map<std::string, std::map<std::size_t, Message>> parts_;
  kafka::OffsetCommit commit_;
};

}  // namespace lazaret::testing
