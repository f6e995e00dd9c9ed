// A FIFO queue is lent to one consumer at a time, and stays blocked while any message of its batch is invisible.

#include <algorithm>

#include "rocketmq/source/source.hpp"

namespace lazaret::rocketmq {
namespace {

/// For a change of invisible time to reach the broker.
constexpr Duration kToTakeEffect = std::chrono::milliseconds(20);

std::int32_t slot_of(const Batch& batch, std::size_t word) {
  return tally_slot(batch.feed->kind == Feed::Kind::source ? batch.records.front().lease.queue : -1, word);
}

/// The answers about a tally's words, as they come in.
struct Gathering {
  TallyWords words{};
  std::size_t missing = std::tuple_size_v<TallyWords>;
  std::optional<Error> error{};

  /// Returns whether it was the last.
  bool add(std::size_t word, Result<Frame> reply, const Station& station) {
    const bool absent = reply && reply->code == Reply::not_found;
    const auto frame = expect_ok(std::move(reply), {.action = "keep the count of attempts for topic " + station.topic,
                                                    .right = "Sub on Topic:" + station.retry_topic});
    if (frame) words.at(word) = frame->number("offset").value_or(0);
    if (!frame && !absent) error = frame.error();
    return --missing == 0;
  }
};

}  // namespace

/// Reads what is known of a batch that was lent before.
void PopSource::recall(Batch& batch) {
  const Station& station = *batch.feed->station;
  const auto gathering = std::make_shared<Gathering>();
  for (std::size_t word = 0; word < gathering->words.size(); ++word) {
    const auto then = [this, &station, gathering, word, kept = batch.shared_from_this()](Result<Frame> reply) {
      if (!gathering->add(word, std::move(reply), station)) return;
      if (!gathering->error) return apply(*kept, gathering->words);
      loop_.warn("tally", gathering->error->message);
      abandon(kept->records.front());
    };
    loop_.ask(station.address, committed_offset_call(options_.group, station.retry_topic, slot_of(batch, word)), then);
  }
}

// The broker forgets a message's count when a shorter batch leaves it out, so a first crash is noted in the tally.
// After a second one near by, a batch's worth of records run alone.
void PopSource::apply(Batch& batch, const TallyWords& words) {
  Held& head = batch.records.front();
  std::uint32_t crashes = head.lapses;
  for (Held& held : batch.records) {
    const auto tally = unpack_tally(words, held.stored.offset);
    if (!tally || held.lapses == 0) continue;
    const std::uint32_t handed_back = tally->after_crash ? 0 : 1;  // Which the broker counts like a crash.
    crashes = (held.lapses - tally->lapses - handed_back) % kLapseModulus;
    restore(held, *tally);
  }
  if (crashes == 0 || head.died || !settings_.traits.in_process) return arrived_.push_back(batch.shared_from_this());
  for (std::int64_t back = 0; back < kLargestPop; ++back) {
    crashes += unpack_tally(words, head.stored.offset - back).value_or(Tally()).after_crash ? 1 : 0;
  }
  if (crashes >= kLapsesToSuspect) batch.feed->suspect_until[head.lease.queue] = head.stored.offset + kLargestPop;
  write_tally(head, {.after_crash = true}, [this, &batch](bool) { arrived_.push_back(batch.shared_from_this()); });
}

void PopSource::restore(Held& held, const Tally& tally) {
  if (tally.history.attempts > 0) {
    held.history = std::make_unique<core::History>(tally.history);
    core::History& history = *held.history;
    history.failure.reason = "it failed before this delivery";
    if (history.first_failure == Time()) history.first_failure = loop_.now();
    // No later time is kept. So any success since the first failure lets the next death count.
    history.last_failure = history.first_failure;
  }
  if (tally.deaths_if_lapsed > 0) charge_death(held, tally.deaths_if_lapsed);
}

/// Gives the broker back this record and those behind it, until `due`.
void PopSource::return_queue(Held& held, Time due) {
  std::vector<Held*> returning;
  for (Held& each : held.batch->records) {
    if (each.stage > Held::Stage::open) continue;
    leases_.move(each, Held::Stage::returning);
    returning.push_back(&each);
  }
  write_tally(held, {}, [this, &feed = held.feed(), returning = std::move(returning), due](bool) {
    for (Held* each : returning) leases_.give_back(*each, due);
    loop_.at(std::max(due, loop_.now()) + kToTakeEffect, [&feed] { ++feed.freed; });
  });
}

bool PopSource::announce_in_queue(Held* alone, std::uint32_t deaths) {
  if (mark_.writing) return false;
  // A record that has its fate has either left the queue, or had its tally written anew.
  if (mark_.held && mark_.held->stage != Held::Stage::open) mark_ = {};
  if (mark_.held.get() == alone && (alone == nullptr || mark_.deaths == deaths)) return true;
  const bool clearing = mark_.held && mark_.held.get() != alone;
  const Hold subject = clearing ? mark_.held : hold(*alone);
  mark_ = {.held = subject, .writing = true};
  write_tally(*subject, {.deaths_if_lapsed = clearing ? 0 : deaths, .after_crash = true},
              [this, clearing, deaths](bool stored) {
                if (!stored) return loop_.at(loop_.now() + std::chrono::seconds(1), [this] { mark_.writing = false; });
                mark_ = clearing ? Mark() : Mark{.held = mark_.held, .deaths = deaths};
              });
  return false;
}

/// Fills in the history and the count.
void PopSource::write_tally(Held& held, Tally tally, const std::function<void(bool)>& then) {
  const Station& station = *held.feed().station;
  if (held.history) tally.history = *held.history;
  tally.lapses = held.lapses;
  const TallyWords words = pack_tally(tally, held.stored.offset);
  const auto gathering = std::make_shared<Gathering>();
  for (std::size_t word = 0; word < words.size(); ++word) {
    const auto answered = [this, &station, gathering, word, then, kept = hold(held)](Result<Frame> reply) {
      if (!gathering->add(word, std::move(reply), station)) return;
      if (gathering->error) loop_.warn("tally", gathering->error->message);
      then(!gathering->error);
    };
    loop_.ask(station.address,
              commit_offset_call(options_.group, station.retry_topic, slot_of(*held.batch, word), words.at(word)),
              answered);
  }
}

}  // namespace lazaret::rocketmq
