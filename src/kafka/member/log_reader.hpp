#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "kafka/member/site.hpp"

namespace lazaret::kafka {

/// Reads partitions of the retry logs, without a group. A member has two, since a client reads a partition at one
/// place only: one follows the logs, and one goes back for bytes that memory does not hold.
class LogReader {
 public:
  enum class Job : std::uint8_t { follow, load };

  LogReader(Site& site, Job job) : site_(site), job_(job) {}
  ~LogReader();
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  void start(PartitionId source, std::int64_t offset);
  void stop(PartitionId source);

  /// Returns whether more may be ready.
  bool poll(GroupEvents& events);

 private:
  struct Reading {
    std::uint64_t began_in = 0;  ///< The poll. What that poll had already collected belongs to an earlier reading.
    std::int64_t from = 0;
    bool troubled = false;
  };

  Result<> connect();
  void deliver(PartitionId source, Reading& reading, const rd_kafka_message_t& record, GroupEvents& events);
  void end_load(PartitionId source, std::int64_t until, GroupEvents& events);

  Site& site_;
  Job job_;
  std::unique_ptr<Client> client_;
  QueueHandle queue_;
  std::vector<TopicHandle> topics_;
  std::map<PartitionId, Reading> readings_;
  std::uint64_t polls_ = 0;
};

}  // namespace lazaret::kafka
