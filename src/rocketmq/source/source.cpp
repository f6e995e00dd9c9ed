// The source as the engine uses it.

#include "rocketmq/source/source.hpp"

#include <algorithm>

namespace lazaret::rocketmq {
namespace {

// NOLINTNEXTLINE(*-static-cast-downcast,*-const-cast): the engine gives back only what this source lent.
Held& held_of(const core::Delivery& delivery) { return const_cast<Held&>(static_cast<const Held&>(delivery)); }

std::string_view note_for(Flow flow, bool blocked) {
  if (flow == Flow::paused) return "halt paused";
  if (flow == Flow::outage) return "halt outage";
  return blocked ? "halt blocked" : "";
}

}  // namespace

PopSource::PopSource(const Options& options, Settings settings, Client& client, Scout scout, std::vector<Site> sites,
                     core::Notices& notices)
    : options_(options),
      settings_(std::move(settings)),
      loop_(client, notices, settings_.wake),
      leases_(loop_, settings_.invisible),
      window_(2 * options.concurrency * (settings_.traits.batching ? settings_.traits.max_run : 1)),
      feeds_(loop_, leases_, std::move(scout), std::move(sites),
             {.options = options, .invisible = settings_.invisible, .leave_note = settings_.leave_note},
             [this](Batch& batch) { arrived(batch); }),
      entries_(loop_, [&client](std::span<Filing> filings) { file_entries(client, filings); }),
      quarantines_(loop_,
                   [this, &client](std::span<Filing> filings) { file_quarantines(client, settings_.keep, filings); }) {}

void PopSource::poll(broker::Borrower& borrower, Time now) {
  loop_.run(now);
  flow_ = borrower.flow();
  feeds_.set_note(note_for(flow_, !blocked_.empty()));
  lend(borrower);
  if (stopping_ && !std::exchange(told_of_stop_, true)) borrower.on_leaving();
}

Time PopSource::flush(Time now) {
  if (give_up_at_) std::ignore = leases_.hurry();
  const Time next = std::min({leases_.flush(), loop_.next(), arrived_.empty() ? parking_.next() : Time::max()});
  if (stopping_ && !told_of_stop_) return now;
  if (!stopping_ && flow_ != Flow::paused && arrived_.empty()) feeds_.pop(window_.size(now, flow_));
  return std::min(next, feeds_.next());
}

PopSource::Admission PopSource::admit(core::Delivery& delivery) {
  Held& held = held_of(delivery);
  if (held.stage == Held::Stage::open && loop_.now() >= held.expires) {
    loop_.warn("lapse", "the lease on a message of topic " + held.feed().station->topic +
                            " ran out, so the broker will deliver it again");
    abandon(held);
  }
  if (held.stage == Held::Stage::open) return Admission::run;
  leases_.set_lent(held, false);
  return Admission::gone;
}

/// Returns whether the engine's verdict still counts.
bool PopSource::take_back(Held& held) {
  leases_.set_lent(held, false);
  window_.finished();
  return held.stage == Held::Stage::open;
}

void PopSource::done(core::Delivery& delivery) {
  if (Held& held = held_of(delivery); take_back(held)) confirm(held);
}

void PopSource::wait(core::Delivery& delivery, Time due) {
  Held& held = held_of(delivery);
  if (!take_back(held)) return;
  if (held.feed().fifo()) return return_queue(held, due);
  defer(held, due, next_trial(held));
}

void PopSource::quarantine(core::Delivery& delivery, std::string why) {
  if (Held& held = held_of(delivery); take_back(held)) condemn(held, std::move(why));
}

bool PopSource::announce(const core::Delivery* alone, std::uint32_t deaths) {
  if (alone == nullptr) return !mark_.held || announce_in_queue(nullptr, 0);
  if (!settings_.traits.in_process) return true;
  // What is done must not come back with it, to be suspected too.
  if (!leases_.hurry()) return false;
  Held& held = held_of(*alone);
  if (held.feed().fifo()) return announce_in_queue(&held, deaths);
  if (held.stage != Held::Stage::open) return held.stage == Held::Stage::over;
  if (held.on_trial() && held.entry && held.entry->deaths_if_lapsed <= deaths) return true;
  // Its copy in the broker would say nothing of a death, or too much. It runs when a copy that is right comes back.
  defer(held, loop_.now(), deaths);
  return false;
}

bool PopSource::caught_up() const {
  return leases_.count(Held::Stage::open) == 0 && feeds_.under_way() == 0 && arrived_.empty();
}

void PopSource::hand_over(bool /*in_use*/) {
  constexpr auto kPatience = std::chrono::seconds(5);
  give_up_at_ = loop_.now() + kPatience;
  parking_.clear([&](Held& held, Time due) { defer(held, due, next_trial(held)); });
  leases_.for_each([&](Held& held) {
    if (held.stage == Held::Stage::open) hand_back(held);
  });
}

/// Lets another member have it at once, and charges it nothing.
void PopSource::hand_back(Held& held) {
  if (held.feed().fifo()) return return_queue(held, loop_.now());
  defer(held, loop_.now(), held.on_trial() ? std::max(next_trial(held), 1U) : next_trial(held));
}

/// Leaves it to lapse. What is behind it in a FIFO queue must not run either.
void PopSource::abandon(Held& held) {
  for (Held& each : held.feed().fifo() ? std::span(held.batch->records) : std::span(&held, 1)) {
    if (each.stage <= Held::Stage::open) leases_.move(each, Held::Stage::over);
  }
}

bool PopSource::stopped() const {
  return give_up_at_ && (loop_.now() >= *give_up_at_ || (leases_.unsettled() == 0 && feeds_.under_way() == 0));
}

void PopSource::report(Status& status) const {
  status.quarantined = quarantined_;
  std::map<std::pair<std::string_view, std::int32_t>, std::size_t> places;
  for (const Station& station : feeds_.stations()) {
    for (std::int32_t queue = 0; queue < station.queues; ++queue) {
      const std::int32_t partition = station.first_partition + queue;
      if (!blocked_.empty()) places[{station.topic, partition}] = status.partitions.size();
      status.partitions.push_back({.topic = station.topic, .partition = partition, .blocked = station.trouble});
    }
  }
  for (const auto& [held, why] : blocked_) {
    const auto place = places.find({held->record.topic, held->record.partition});
    if (place != places.end()) status.partitions[place->second].blocked = why;
  }
}

}  // namespace lazaret::rocketmq
