#pragma once

#include <deque>
#include <map>

#include "broker/source.hpp"
#include "lazaret/run.hpp"
#include "rocketmq/source/feeds.hpp"
#include "rocketmq/source/filing.hpp"
#include "rocketmq/source/parking.hpp"
#include "rocketmq/source/window.hpp"
#include "rocketmq/wire/tally.hpp"

namespace lazaret::rocketmq {

/// Consumes by POP. A message is acknowledged only when it is done, or when the write that keeps it is.
///
/// The broker counts a delivery whenever a lease lapses, whatever the cause, and keeps nothing else. So a message that
/// waits is written to the group's retry topic with its history, and the broker's count is left to mean a crash. In a
/// FIFO queue it has to stay in place, and its history is kept in a `Tally`.
class PopSource final : public broker::Source {
 public:
  struct Settings {
    Handler::Traits traits;
    std::vector<std::string> tags;  ///< Empty: all.
    Duration invisible;
    KeepCases keep;
    LeaveNote leave_note;
    Loop::Task wake;
  };

  PopSource(const Options& options, Settings settings, Client& client, Scout scout, std::vector<Site> sites,
            core::Notices& notices);

  void poll(broker::Borrower& borrower, Time now) override;
  [[nodiscard]] bool has_more() const override { return false; }
  Time flush(Time now) override;
  Admission admit(core::Delivery& delivery) override;
  void done(core::Delivery& delivery) override;
  void wait(core::Delivery& delivery, Time due) override;
  void quarantine(core::Delivery& delivery, std::string why) override;
  bool announce(const core::Delivery* alone, std::uint32_t deaths) override;
  void stop() override { stopping_ = true; }
  [[nodiscard]] bool is_leaving(const core::Delivery& /*delivery*/) const override { return stopping_; }
  [[nodiscard]] bool caught_up() const override;
  void hand_over(bool in_use) override;
  [[nodiscard]] bool stopped() const override;
  [[nodiscard]] const std::optional<Error>& error() const override { return error_; }
  void report(Status& status) const override;

 private:
  /// One lapse is usually another record's crash.
  static constexpr std::uint32_t kLapsesToSuspect = 2;

  /// Keeps the record's batch alive.
  using Hold = std::shared_ptr<Held>;
  static Hold hold(Held& held) { return {held.batch->shared_from_this(), &held}; }

  // source.cpp
  bool take_back(Held& held);
  void hand_back(Held& held);
  void abandon(Held& held);

  // source_intake.cpp
  void arrived(Batch& batch);
  void lend(broker::Borrower& borrower);
  void lend(broker::Borrower& borrower, Held& held);
  bool unpack(Held& held);
  bool unpack_entry(Held& held);
  [[nodiscard]] bool is_wanted(const Held& held) const;
  bool runs_at_once(Held& held);
  void charge_death(Held& held, std::uint32_t deaths);

  // source_writes.cpp
  void defer(Held& held, Time due, std::uint32_t deaths_if_lapsed);
  [[nodiscard]] std::uint32_t next_trial(const Held& held) const;
  void condemn(Held& held, std::string why);
  void refuse(Held& held, const Error& damage);
  void confirm(Held& held);
  void persist(Clerk<Filing>& clerk, Held& held, Filing filing, Duration pause);

  // source_fifo.cpp
  void recall(Batch& batch);
  void apply(Batch& batch, const TallyWords& words);
  void restore(Held& held, const Tally& tally);
  void return_queue(Held& held, Time due);
  bool announce_in_queue(Held* alone, std::uint32_t deaths);
  void write_tally(Held& held, Tally tally, const std::function<void(bool)>& then);

  /// A FIFO record that the broker has been told runs alone.
  struct Mark {
    Hold held{};
    std::uint32_t deaths = 0;
    bool writing = false;
  };

  const Options& options_;
  Settings settings_;
  Loop loop_;
  Leases leases_;
  Window window_;
  Feeds feeds_;
  std::deque<std::shared_ptr<Batch>> arrived_;
  Parking parking_;
  std::map<const Held*, std::string> blocked_;  ///< Why each is not stored yet.
  Mark mark_;
  std::uint64_t serial_ = 0;
  std::uint64_t quarantined_ = 0;
  Flow flow_ = Flow::normal;
  bool stopping_ = false;
  bool told_of_stop_ = false;
  std::optional<Time> give_up_at_;  ///< From the handover on.
  std::optional<Error> error_;
  // Two, so that a quarantine that cannot be written delays no retry. Last, so that they end first.
  Clerk<Filing> entries_;
  Clerk<Filing> quarantines_;
};

}  // namespace lazaret::rocketmq
