// The fates that have to be stored before the message is acknowledged.

#include <fmt/format.h>

#include <algorithm>

#include "rocketmq/source/source.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr Duration kFirstPause = std::chrono::milliseconds(250);
constexpr Duration kLongestPause = std::chrono::seconds(10);

std::string place_of(const Held& held) {
  return fmt::format("{}[{}] offset {}", held.record.topic, held.record.partition, held.record.offset);
}

std::optional<Receipt> receipt_for(const Held& held, bool handled) {
  if (!held.entry || held.entry->ticket.empty()) return std::nullopt;
  return Receipt{.ticket = held.entry->ticket, .handled = handled};
}

}  // namespace

void PopSource::confirm(Held& held) {
  auto receipt = receipt_for(held, true);
  if (!receipt) return leases_.move(held, Held::Stage::to_ack);
  persist(entries_, held, {.receipt = std::move(receipt)}, kFirstPause);
}

std::uint32_t PopSource::next_trial(const Held& held) const {
  return settings_.traits.in_process && held.deaths() > 0 ? held.deaths() + 1 : 0;
}

/// Leaves the record in the retry topic. If it does not go in, it waits here instead.
void PopSource::defer(Held& held, Time due, std::uint32_t deaths_if_lapsed) {
  leases_.move(held, Held::Stage::writing);
  Entry entry{.envelope = held.envelope(),
              .due = due,
              .ticket = held.entry ? held.entry->ticket : "",
              .deaths_if_lapsed = deaths_if_lapsed};
  entry.envelope.written_at = loop_.now();
  const auto then = [this, kept = hold(held), due, deaths_if_lapsed](const Filing& filing) {
    if (filing.result && deaths_if_lapsed > 0) feeds_.expect_trial();
    if (filing.result) return leases_.move(*kept, Held::Stage::to_ack);
    loop_.warn("defer", fmt::format("{} waits in memory, where a restart forgets its attempts: {}", place_of(*kept),
                                    filing.result.error().message));
    // One that the engine still has cannot be lent again, so it is left to lapse.
    if (give_up_at_ || kept->lent) return leases_.move(*kept, Held::Stage::over);
    leases_.move(*kept, Held::Stage::parked);
    kept->died = false;
    parking_.add(kept, std::max(due, loop_.now() + kFirstPause));
  };
  entries_.add({.site = held.feed().station->site(), .entry = std::move(entry), .then = then});
}

void PopSource::condemn(Held& held, std::string why) {
  format::Envelope envelope = held.envelope();
  envelope.decoder = settings_.traits.decoder;
  envelope.why = std::move(why);
  envelope.written_at = loop_.now();
  format::cap_diagnostics(envelope.history.failure);
  persist(quarantines_, held, {.entry = Entry{.envelope = std::move(envelope)}, .receipt = receipt_for(held, false)},
          kFirstPause);
}

/// Quarantines a message that no handler could be given.
void PopSource::refuse(Held& held, const Error& damage) {
  loop_.warn("damage", fmt::format("quarantining {} (undecodable): {}", place_of(held), damage.message));
  ++held.note({.failure_class = FailureClass::data, .reason = damage.message, .type = "damaged"}, loop_.now()).attempts;
  condemn(held, "rejected");
}

/// Tries the write until it is stored, however long that takes.
void PopSource::persist(Clerk<Filing>& clerk, Held& held, Filing filing, Duration pause) {
  leases_.move(held, Held::Stage::writing);
  filing.site = held.feed().station->site();
  filing.result = {};
  filing.then = [this, &clerk, kept = hold(held), pause](Filing& tried) {
    // After a lapse the message is coming again, and that copy will be written.
    if (tried.result || loop_.now() >= kept->expires) {
      blocked_.erase(kept.get());
      quarantined_ += tried.result && tried.entry ? 1 : 0;
      return leases_.move(*kept, tried.result ? Held::Stage::to_ack : Held::Stage::over);
    }
    blocked_[kept.get()] = tried.result.error().message;
    loop_.warn("persist",
               fmt::format("{} stays unacknowledged: {}. Trying again", place_of(*kept), tried.result.error().message));
    loop_.at(loop_.now() + pause,
             [this, &clerk, kept, pause,
              again = Filing{.entry = std::move(tried.entry), .receipt = std::move(tried.receipt)}] {
               persist(clerk, *kept, again, std::min(2 * pause, kLongestPause));
             });
  };
  clerk.add(std::move(filing));
}

}  // namespace lazaret::rocketmq
