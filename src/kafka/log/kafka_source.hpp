#pragma once

#include <boost/container/flat_map.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "broker/source.hpp"
#include "kafka/log/partition.hpp"

namespace lazaret::kafka {

/// The `Source` for Kafka: a consumer group's member, with a retry log and a quarantine topic for each topic.
class KafkaSource final : public broker::Source, private GroupEvents {
 public:
  KafkaSource(const Options& options, SourceSettings settings, GroupClient& client, core::Notices& notices);

  void poll(broker::Borrower& borrower, Time now) override;
  [[nodiscard]] bool has_more() const override { return more_records_; }
  Time flush(Time now) override;

  Admission admit(core::Delivery& delivery) override;
  void done(core::Delivery& delivery) override;
  void wait(core::Delivery& delivery, Time due) override;
  void quarantine(core::Delivery& delivery, std::string why) override;
  bool announce(const core::Delivery* alone, std::uint32_t deaths) override;

  void stop() override;
  [[nodiscard]] bool is_leaving(const core::Delivery& delivery) const override;
  [[nodiscard]] bool caught_up() const override;
  void hand_over(bool in_use) override;
  [[nodiscard]] bool stopped() const override { return stopping_ && partitions_.empty(); }
  [[nodiscard]] const std::optional<Error>& error() const override { return shared_.error; }
  void report(Status& status) const override;

  /// The bytes of records that memory holds, by this source's own count.
  [[nodiscard]] std::size_t bytes_held() const;

 private:
  // GroupEvents: kafka_events.cpp
  void on_assigned(const Assignment& assignment) override;
  void on_revoking(std::span<const PartitionId> partitions, bool lost) override;
  void on_written(PartitionId source, std::uint64_t token, const WriteResult& result) override;
  void on_committed(std::span<const Result<>> results) override;
  void on_log_record(PartitionId source, const Record& record) override;
  void on_log_passed(PartitionId source, std::int64_t offset) override;
  bool on_loaded(PartitionId source, const Record& record) override;
  void on_load_ended(PartitionId source, std::int64_t until, std::int64_t log_end) override;
  void on_unreadable(PartitionId source, std::string cause) override;
  void on_invalid(PartitionId source, Error error) override;
  void on_error(Error error) override;

  [[nodiscard]] Partition* find(PartitionId id) const;
  void fetch(broker::Borrower& borrower);
  Time commit();

  Shared shared_;
  boost::container::flat_map<PartitionId, std::unique_ptr<Partition>> partitions_;
  std::uint64_t serial_ = 0;
  std::vector<Fetched> fetched_;
  bool more_events_ = false;
  bool more_records_ = false;
  Time inbox_full_since_ = Time::max();

  std::vector<PartitionId> committing_;  ///< The request in flight.
  Time last_commit_{};
  Time next_periodic_commit_{};
  Time commit_backoff_until_{};

  bool announcing_ = false;  ///< Some commit names a record as running alone, or may.
  bool newly_leaving_ = false;
  bool revoking_ = false;
  bool stopping_ = false;
};

}  // namespace lazaret::kafka
