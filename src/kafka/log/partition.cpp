// What becomes of a partition's records, and how it changes hands.

#include "kafka/log/partition.hpp"

#include <fmt/format.h>

namespace lazaret::kafka {

using Admission = broker::Source::Admission;

Partition::Partition(Shared& shared, const Assignment& assignment, const Marks& marks, std::uint64_t serial)
    : shared_(shared),
      parts_{.shared = shared,
             .assignment = assignment,
             .serial = serial,
             .topic = shared.options.topics[assignment.id.topic],
             .search = {marks, assignment.offset, assignment.end, shared.settings.traits.in_process}},
      log_(parts_, *this, marks.replay_from),
      committed_offset_(assignment.offset) {
  ++shared_.partitions;
  if (marks.horizon && std::min(*marks.horizon, assignment.end) > assignment.offset) {
    shared_.notices.repeated(LogLevel::warning, "crash search", shared_.now, [&] {
      return fmt::format(
          "the last owner of {}[{}] did not stop cleanly, so offsets {} to {} run in small steps, in case "
          "one of them killed it",
          parts_.topic, assignment.id.partition, assignment.offset, std::min(*marks.horizon, assignment.end) - 1);
    });
  }
}

Partition::~Partition() {
  clear_inbox();
  --shared_.partitions;
}

Admission Partition::admit(Held& held) {
  if (held.entry) {
    if (log_.is_current(held)) return Admission::run;
    give_back(held);
    return Admission::gone;
  }
  if (log_.holds_lane(held.lane)) {
    log_.keep(held, Time{});
    give_back(held);
    return Admission::behind;
  }
  last_started_ = std::max(last_started_, held.id);
  return Admission::run;
}

bool Partition::accept_verdict(Held& held) {
  if (held.entry && !log_.is_current(held)) return false;
  parts_.search.survived(held.id);
  return true;
}

void Partition::done(Held& held) {
  if (accept_verdict(held)) {
    last_finished_ = std::max(last_finished_, held.id);
    parts_.search.acquit(held.id);
    held.entry ? log_.entry_done(held) : log_.source_record_done(held);
  }
  give_back(held);
}

void Partition::wait(Held& held, Time due) {
  if (accept_verdict(held)) log_.keep(held, due);
  give_back(held);
}

void Partition::quarantine(Held& held, std::string why) {
  if (accept_verdict(held)) {
    last_finished_ = std::max(last_finished_, held.id);
    parts_.search.quarantined(held.id);
    log_.quarantine(held, std::move(why));
  }
  give_back(held);
}

void Partition::give_back(Held& held) {
  disown(held);
  shared_.pool.take_back(held);
}

/// From now on the record is only a slot in the ledger, if that, whatever the engine says of it.
void Partition::disown(Held& held) {
  held.partition = nullptr;
  if (held.entry) {
    log_.on_loan().remove(held);
  } else {
    --lent_;
  }
}

void Partition::leave() {
  if (is_leaving()) return;
  phase_ = Phase::leaving;
  clear_inbox();
  std::int64_t may_finish = std::max(last_started_, last_finished_);
  for (const Held& held : log_.on_loan()) may_finish = std::max(may_finish, held.id);
  for (Held& held : parts_.ledger) {
    if (held.partition != nullptr && held.id > may_finish) disown(held);
  }
}

void Partition::hand_over(bool in_use) {
  if (phase_ != Phase::leaving) return;
  phase_ = Phase::handed_over;
  handed_over_at_ = shared_.now;
  parts_.search.set_alone(std::nullopt);

  std::vector<Held*> unfinished;
  for (HeldList* list : {&log_.on_loan(), &parts_.ledger}) {
    for (Held& held : *list) {
      if (held.partition != nullptr) unfinished.push_back(&held);
    }
  }
  for (Held* held : unfinished) {
    // Attempts that were made are counted across the handover too.
    const bool keep = held->entry ? log_.is_current(*held) && held->attempts() > held->entry->envelope.history.attempts
                                  : held->id < last_finished_ || held->attempts() > 0;
    if (keep) log_.keep(*held, Time{});
    // It may stay in the engine's queue for a while, and with its copy would pass the memory budget.
    if (!held->entry && !in_use) shared_.pool.release_bytes(*held);
    disown(*held);
  }
  log_.write_followers();
}

bool Partition::can_go() {
  constexpr auto kPatience = std::chrono::seconds(5);
  if (phase_ != Phase::handed_over) return false;
  const bool closed = committed_ && committed_->offset == parts_.low() && !sent_ && closed_;
  if (closed && parts_.outbox.empty() && log_.is_settled()) return true;
  if (shared_.now < handed_over_at_ + kPatience) return false;
  shared_.notices.repeated(LogLevel::warning, "giving up", shared_.now, [&] {
    const std::string cause = blocked();
    return fmt::format(
        "giving up {}[{}] at offset {} without a clean handover, so some records will be handled again: {}",
        parts_.topic, parts_.assignment.id.partition, committed_offset_,
        cause.empty() ? "the broker did not answer in time" : cause);
  });
  return true;
}

}  // namespace lazaret::kafka
