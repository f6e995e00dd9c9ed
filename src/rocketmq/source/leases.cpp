#include "rocketmq/source/leases.hpp"

#include <algorithm>

namespace lazaret::rocketmq {
namespace {

using namespace std::chrono_literals;
using Stage = Held::Stage;

/// How often leases are looked over, and how long a finished record waits for the rest of its batch.
constexpr Duration kRound = 100ms;

/// Each request costs both sides, so under load they are gathered. A FIFO queue stands still until its own is sent.
constexpr Duration kAckGap = 10ms;
constexpr Duration kAfterRefusal = 500ms;

/// Each renewal is two writes for the broker, so a record that is held for long gets longer leases. It also stays away
/// for longer after a crash.
constexpr Duration kLongestLease = 5min;
constexpr std::size_t kRenewalsUnderWay = 512;

}  // namespace

void Leases::add(const std::shared_ptr<Batch>& batch, Time since) {
  const std::size_t size = batch->records.size();
  batch->arrived = loop_.now();
  batch->renew_at = since + (invisible_ / 2);
  batch->undecided = batch->claims = size;
  for (Held& held : batch->records) {
    held.expires = since + invisible_;
    held.renew_at = batch->renew_at;
    batch->bytes += sizeof held + held.stored.body.size() + held.stored.properties.size();
  }
  bytes_ += batch->bytes;
  held_ += size;
  counts_.at(std::to_underlying(Stage::parked)) += size;
  trials_ += batch->feed->kind == Feed::Kind::trials ? 1 : 0;
  batches_.emplace(batch.get(), batch);
}

void Leases::move(Held& held, Stage stage) {
  if (held.stage == Stage::over) return;
  Batch& batch = *held.batch;
  --counts_.at(std::to_underlying(held.stage));
  ++counts_.at(std::to_underlying(stage));
  batch.undecided -= held.needs_lease() ? 1 : 0;
  held.stage = stage;
  batch.undecided += held.needs_lease() ? 1 : 0;
  if (stage == Stage::to_ack) queue_acks(batch);
  if (stage == Stage::over) unclaim(batch);
}

void Leases::set_lent(Held& held, bool lent) {
  held.lent = lent;
  if (!lent) return unclaim(*held.batch);
  ++held.batch->claims;
}

void Leases::charge(Batch& batch, std::size_t bytes) {
  batch.bytes += bytes;
  bytes_ += bytes;
}

void Leases::unclaim(Batch& batch) {
  if (--batch.claims == 0) finished_.push_back(&batch);
}

void Leases::queue_acks(Batch& batch) {
  if (!std::exchange(batch.has_acks, true)) with_acks_.push_back(batch.shared_from_this());
}

void Leases::give_back(Held& held, Time due) {
  // A renewal that is under way could overtake it.
  const auto alive = held.batch->shared_from_this();
  if (held.renewing) return loop_.at(loop_.now() + kAckGap, [this, alive, &held, due] { give_back(held, due); });
  const auto call =
      change_call(held.feed().reading, held.lease, held.stored.offset, std::max<Duration>(due - loop_.now(), 1ms));
  loop_.ask(held.feed().station->address, call,
            [this, alive, &held](const Result<Frame>&) { move(held, Stage::over); });
}

bool Leases::hurry() {
  hurried_ = count(Stage::to_ack) + count(Stage::acking) > 0;
  return !hurried_;
}

Time Leases::flush() {
  const Time now = loop_.now();
  const bool round = now >= next_round_;
  if (round) {
    next_round_ = now + kRound;
    for (const auto& [address, batch] : batches_) {
      if (now >= batch->renew_at) renew(*batch);
    }
  }
  for (const Batch* batch : std::exchange(finished_, {})) {
    bytes_ -= batch->bytes;
    held_ -= batch->records.size();
    counts_.back() -= batch->records.size();
    trials_ -= batch->feed->kind == Feed::Kind::trials ? 1 : 0;
    batch->feed->freed += batch->feed->fifo() ? 1 : 0;
    batches_.erase(batch);
  }

  Time next = batches_.empty() ? Time::max() : next_round_;
  const bool partial = std::exchange(hurried_, false) || round;
  for (std::size_t i = 0; i < with_acks_.size();) {
    Station& station = *with_acks_[i]->feed->station;
    const bool ready = !station.acking && (partial || with_acks_[i]->undecided == 0);
    if (ready && now >= station.next_ack) {
      send_acks(station, partial);
      continue;
    }
    if (ready) next = std::min(next, station.next_ack);
    ++i;
  }
  return next;
}

void Leases::send_acks(Station& station, bool partial) {
  Acks acks;
  std::vector<Held*> records;
  std::vector<std::shared_ptr<Batch>> alive;
  std::erase_if(with_acks_, [&](const std::shared_ptr<Batch>& batch) {
    if (batch->feed->station != &station || (!partial && batch->undecided > 0)) return false;
    batch->has_acks = false;
    alive.push_back(batch);
    for (Held& held : batch->records) {
      if (held.stage != Stage::to_ack || held.renewing) continue;
      acks.add(batch->feed->reading, held.lease, held.stored.offset);
      move(held, Stage::acking);
      records.push_back(&held);
    }
    return true;
  });
  if (records.empty()) return;
  station.acking = true;
  station.next_ack = station.fifo ? loop_.now() : loop_.now() + kAckGap;
  loop_.ask(station.address, acks.take(),
            [this, &station, alive = std::move(alive), records = std::move(records)](Result<Frame> reply) {
              on_acked(station, records, std::move(reply));
            });
}

void Leases::on_acked(Station& station, const std::vector<Held*>& records, Result<Frame> reply) {
  station.acking = false;
  const auto acked = expect_ok(std::move(reply), {.action = "acknowledge messages of topic " + station.topic});
  if (!acked) {
    loop_.warn("ack", acked.error().message + ". They may be delivered again");
    station.next_ack = loop_.now() + kAfterRefusal;
  }
  for (Held* held : records) move(*held, acked || loop_.now() >= held->expires ? Stage::over : Stage::to_ack);
}

void Leases::renew(Batch& batch) {
  batch.renew_at = Time::max();
  for (Held& held : batch.records) {
    if (!held.needs_lease() || loop_.now() >= held.expires) continue;
    if (!held.renewing && loop_.now() >= held.renew_at && renewals_ < kRenewalsUnderWay) renew(held);
    batch.renew_at = std::min(batch.renew_at, held.renew_at);
  }
}

void Leases::renew(Held& held) {
  const Time asked = loop_.now();
  const Duration span = std::max(invisible_, std::min(asked - held.batch->arrived, kLongestLease));
  held.renewing = true;
  ++renewals_;
  const auto then = [this, alive = held.batch->shared_from_this(), &held, asked, span](Result<Frame> reply) {
    held.renewing = false;
    --renewals_;
    if (held.stage == Stage::to_ack) queue_acks(*held.batch);
    const auto renewed =
        expect_ok(std::move(reply), {.action = "keep a message of topic " + held.feed().station->topic});
    held.renew_at = renewed ? asked + (span / 2) : loop_.now() + kAfterRefusal;
    if (!renewed) return loop_.warn("renew", renewed.error().message + ". It may be delivered again");
    held.lease = changed_lease(held.lease, held.stored.offset, *renewed);
    // The broker agrees even to a lease that has lapsed, and whose message somebody else now has.
    if (loop_.now() < held.expires) held.expires = asked + span;
  };
  loop_.ask(held.feed().station->address, change_call(held.feed().reading, held.lease, held.stored.offset, span), then);
}

}  // namespace lazaret::rocketmq
