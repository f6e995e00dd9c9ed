// From a message that has been popped to a record that the engine may run.

#include <algorithm>

#include "rocketmq/source/source.hpp"
#include "rocketmq/wire/compression.hpp"

namespace lazaret::rocketmq {
namespace {

/// The broker's timer is exact to a second or so. The rest of a wait is spent here.
constexpr Duration kTimerSlack = std::chrono::seconds(3);

}  // namespace

void PopSource::arrived(Batch& batch) {
  const bool repeated = std::ranges::any_of(batch.records, &Held::lapses);
  if (repeated && batch.feed->fifo()) return recall(batch);
  if (repeated && settings_.traits.in_process) window_.beware(loop_.now());
  arrived_.push_back(batch.shared_from_this());
}

void PopSource::lend(broker::Borrower& borrower) {
  for (; !arrived_.empty(); arrived_.pop_front()) {
    for (Held& held : arrived_.front()->records) {
      if (held.stage != Held::Stage::parked || !held.record.topic.empty()) continue;
      // A few kilobytes can unpack to megabytes, so the rest waits until the handler has made room.
      const bool draining = leases_.count(Held::Stage::open) + leases_.count(Held::Stage::writing) > 0;
      if (held.stored.compressed && leases_.bytes() > options_.memory_budget && draining && !give_up_at_) return;
      if (!unpack(held)) continue;
      if (runs_at_once(held)) lend(borrower, held);
    }
  }
  parking_.release(borrower, loop_.now(), [&](Held& held) { lend(borrower, held); });
}

void PopSource::lend(broker::Borrower& borrower, Held& held) {
  if (give_up_at_) return hand_back(held);
  const Feed& feed = held.feed();
  // An unordered record has a lane to itself.
  held.lane = boost::hash<std::pair<const Feed*, std::uint64_t>>()({&feed, feed.fifo() ? held.lease.queue : ++serial_});
  held.suspect = held.suspect || held.deaths() > 0;
  leases_.move(held, Held::Stage::open);
  leases_.set_lent(held, true);
  if (held.history && !feed.fifo()) return borrower.lend_retry(held);
  borrower.lend_fresh(held);
}

/// Returns whether there is a record for the handler. If not, the message has been dealt with.
bool PopSource::unpack(Held& held) {
  held.show();
  if (held.feed().kind != Feed::Kind::source) return unpack_entry(held);
  if (!is_wanted(held)) {
    leases_.move(held, Held::Stage::to_ack);
    return false;
  }
  auto sound = held.stored.verify();
  if (sound && held.stored.compressed) {
    if (auto body = decompress(held.stored.body)) {
      leases_.charge(*held.batch, body->capacity());
      held.unpacked = std::make_unique<std::string>(std::move(*body));
      held.show();
    } else {
      sound = std::unexpected(body.error());
    }
  }
  if (!sound) refuse(held, sound.error());
  return sound.has_value();
}

bool PopSource::unpack_entry(Held& held) {
  Message message = message_of(held.stored);
  if (receipt_from(message)) {
    leases_.move(held, Held::Stage::to_ack);
    return false;
  }
  auto entry = entry_from(std::move(message));
  if (!entry && entry.error().kind == Error::Kind::failed) {
    // A newer member wrote it, and can have it.
    error_ = Error{.message = "in topic " + held.feed().reading.topic + ", " + entry.error().message};
    abandon(held);
  } else if (!entry) {
    refuse(held, entry.error());
  } else {
    leases_.charge(*held.batch, Bytes(entry->envelope.message.value).value_or("").size());
    const core::History& history = entry->envelope.history;
    if (!held.history && history.first_failure != Time()) held.history = std::make_unique<core::History>(history);
    held.entry = std::make_unique<Entry>(std::move(*entry));
    held.show();
  }
  return entry.has_value();
}

/// The broker compares only the hashes of tags.
bool PopSource::is_wanted(const Held& held) const {
  const auto& tags = settings_.tags;
  return tags.empty() || std::ranges::find(tags, held.stored.property("TAGS").value_or("")) != tags.end();
}

/// If not, it has been set aside.
bool PopSource::runs_at_once(Held& held) {
  if (Feed& feed = held.feed(); feed.fifo()) {
    held.suspect = held.suspect || held.stored.offset < feed.suspect_until[held.lease.queue];
    return true;
  }
  const Time due = held.entry ? held.entry->due : Time();
  const std::uint32_t deaths_if_lapsed = held.entry ? held.entry->deaths_if_lapsed : 0;
  if (due > loop_.now() + kTimerSlack || (due > loop_.now() && give_up_at_)) {
    defer(held, due, deaths_if_lapsed);
    return false;
  }
  if (deaths_if_lapsed > 0) {
    held.suspect = true;
    if (held.lapses > 0) charge_death(held, deaths_if_lapsed);
    return true;
  }
  if (held.lapses >= kLapsesToSuspect && settings_.traits.in_process) {
    defer(held, due, held.deaths() + 1);
    return false;
  }
  if (held.entry) parking_.add(hold(held), due);
  return !held.entry;
}

void PopSource::charge_death(Held& held, std::uint32_t deaths) {
  core::History& history = held.note({.failure_class = FailureClass::fatal,
                                      .reason = "the process died or hung while this record ran alone",
                                      .type = "crash"},
                                     loop_.now());
  ++history.attempts;
  history.deaths = deaths;
  held.suspect = held.died = true;
}

}  // namespace lazaret::rocketmq
