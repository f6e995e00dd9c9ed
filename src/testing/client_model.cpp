#include "testing/client_model.hpp"

#include <algorithm>

#include "kafka/log/held.hpp"

namespace lazaret::testing {
namespace {

using namespace std::chrono_literals;
using Outcome = kafka::WriteResult::Outcome;

const Trace::Item& item_behind(const void* handle) { return *static_cast<const Trace::Item*>(handle); }

Record logged_record(std::int64_t offset, const Message& message) {
  static constexpr detail::Backing kBacking{
      .timestamp = [](const void* /*handle*/) { return Time{}; },
      .headers = [](const void* handle) { return static_cast<const Message*>(handle)->headers; }};
  return {.offset = offset,
          .key = message.key,
          .value = message.value,
          .internal = {.backing = &kBacking, .handle = &message}};
}

std::size_t size_on_wire(const Message& message) {
  std::size_t size = Bytes(message.key).value_or("").size() + Bytes(message.value).value_or("").size();
  for (const Header& header : message.headers) size += header.name.size() + Bytes(header.value).value_or("").size();
  return size;
}

}  // namespace

const detail::Backing& ClientModel::backing() const {
  static constexpr detail::Backing kBacking{
      .timestamp = [](const void* handle) { return item_behind(handle).produced_at; },
      .headers = [](const void* handle) { return item_behind(handle).message.headers; }};
  return kBacking;
}

bool ClientModel::poll(kafka::GroupEvents& events) {
  for (const Event& event : std::exchange(events_, {})) event(events);
  bool more = false;
  for (const auto& [source, reading] : reading_) more = follow_log(source, events) || more;
  return more || !events_.empty();
}

bool ClientModel::follow_log(kafka::PartitionId source, kafka::GroupEvents& events) {
  const PartitionModel& partition = cluster_.partition(source);
  Reading& reading = reading_.at(source);
  for (std::size_t i = 0; i < kMaxFetch; ++i) {
    if (reading.next_in_log >= partition.log_end() || world_.now() < reading.log_stalled_until) return false;
    if (world_.chance(world_.setup.faults.stalled_read)) {
      reading.log_stalled_until = world_.now() + (2 * kTombstoneRetention);
      world_.excuse(2 * kTombstoneRetention);
      return false;
    }
    const auto next = partition.log().lower_bound(reading.next_in_log);
    if (next == partition.log().end()) {
      events.on_log_passed(source, reading.next_in_log = partition.log_end());
    } else {
      reading.next_in_log = next->first + 1;
      events.on_log_record(source, logged_record(next->first, next->second.message));
    }
  }
  return true;
}

std::size_t ClientModel::fetch(std::span<kafka::Fetched> into) {
  std::size_t count = 0;
  std::size_t bytes = 0;
  if (reading_.empty()) return 0;
  // As a real client does, it takes a stretch of one partition and then of the next.
  auto each = std::next(reading_.begin(), static_cast<std::ptrdiff_t>(world_.below(reading_.size())));
  for (std::size_t turn = 0; turn < reading_.size();
       ++turn, each = ++each == reading_.end() ? reading_.begin() : each) {
    auto& [id, reading] = *each;
    const auto& source = cluster_.partition(id).source();
    for (auto next = source.lower_bound(reading.next); !reading.paused && next != source.end(); ++next) {
      if (count == std::min(into.size(), kMaxFetch)) {
        wake_soon();
        return count;
      }
      Trace::Item& item = world_.trace.items[next->second];
      into[count] = {
          .from = id, .offset = item.offset, .key = item.message.key, .value = item.message.value, .handle = &item};
      largest_fetch_bytes = std::max(largest_fetch_bytes, bytes += kafka::HeldPool::bytes_of(into[count++]));
      reading.next = item.offset + 1;
    }
  }
  return count;
}

void ClientModel::resume(kafka::PartitionId source, std::int64_t offset) {
  reading_.at(source).next = offset;
  reading_.at(source).paused = false;
  wake_soon();
}

void ClientModel::follow(kafka::PartitionId source, std::int64_t offset) {
  reading_.at(source).next_in_log = offset;
  wake_soon();
}

void ClientModel::load(kafka::PartitionId source, std::int64_t offset) {
  send([=, this, assignment = reading_.at(source).assignment]() -> Event {
    const PartitionModel& partition = cluster_.partition(source);
    const auto records = std::make_shared<std::vector<std::pair<std::int64_t, Message>>>();
    auto next = partition.log().lower_bound(offset);
    for (auto left = 1 + world_.below(kMaxFetch); left > 0 && next != partition.log().end(); --left, ++next) {
      records->emplace_back(next->first, next->second.message);
    }
    const std::int64_t end = partition.log_end();
    return [=, this, until = next == partition.log().end() ? end : next->first](kafka::GroupEvents& events) {
      // One record a step, so that the consumer trims its cache and lends between them.
      const auto deliver = [=, this](const auto& self, std::size_t i, kafka::GroupEvents& to) -> void {
        if (!reading_.contains(source) || reading_.at(source).assignment != assignment) return;
        if (i == records->size()) return to.on_load_ended(source, until, end);
        const auto& [at, message] = (*records)[i];
        if (!to.on_loaded(source, logged_record(at, message))) return to.on_load_ended(source, at + 1, end);
        post([=](kafka::GroupEvents& later) { self(self, i + 1, later); });
      };
      deliver(deliver, 0, events);
    };
  });
}

void ClientModel::write(const kafka::Write& write) {
  cluster_.partition(write.source).attempted(write);
  if (!survives()) return;
  send([this, write, assignment = reading_.at(write.source).assignment]() -> Event {
    kafka::WriteResult result;
    if (size_on_wire(write.message) > world_.setup.max_record_bytes) {
      result = {.outcome = Outcome::too_large, .cause = "the record is too large"};
      cluster_.partition(write.source).refused_for_size(write);
      if (write.to == kafka::Write::To::retry_log) note_refusal();
    } else if (refused(world_.setup.faults.failed_write, cluster_.writes_refused_until)) {
      result = {.outcome = Outcome::failed, .cause = "the broker refused the write"};
    }
    const bool unacknowledged =
        result.outcome == Outcome::failed && world_.now() >= cluster_.writes_refused_until && world_.chance(0.5);
    if (result.outcome == Outcome::stored || unacknowledged) {
      const bool same_assignment =
          reading_.contains(write.source) && reading_.at(write.source).assignment == assignment;
      result.offset =
          cluster_.partition(write.source).store(write, same_assignment && cluster_.owns(*this, write.source));
      cluster_.announce_records();
    }
    return [source = write.source, token = write.token, result](auto& events) {
      events.on_written(source, token, result);
    };
  });
}

void ClientModel::commit(std::span<const kafka::OffsetCommit> commits) {
  if (!survives()) return;
  send([this, commits = std::vector(commits.begin(), commits.end()), fenced = !cluster_.is_member(*this)]() -> Event {
    std::vector<Result<>> results;
    for (const kafka::OffsetCommit& commit : commits) {
      const bool member = !fenced && cluster_.is_member(*this);
      const bool failed = refused(world_.setup.faults.failed_commit, cluster_.commits_refused_until);
      const bool unacknowledged = failed && world_.now() >= cluster_.commits_refused_until && world_.chance(0.5);
      if (member && (!failed || unacknowledged)) cluster_.partition(commit.id).commit(commit);
      results.push_back(member && !failed ? Result<>() : fail("the group is rebalancing"));
    }
    return [results](kafka::GroupEvents& events) { events.on_committed(results); };
  });
}

bool ClientModel::refused(double chance, Time until) {
  if (world_.now() >= until && !world_.chance(chance)) return false;
  note_refusal();
  return true;
}

void ClientModel::note_refusal() {
  last_refusal_ = world_.now();
  world_.excuse();
}

void ClientModel::send(std::function<Event()> request) {
  // What is sent while something else is on its way travels just behind it, as in a batch.
  const auto travel = [this](Time& last) {
    last = last > world_.now() ? last + 1us : world_.now() + world_.network_delay();
  };
  travel(last_arrival_);
  world_.at(last_arrival_, [this, travel, self = shared_from_this(), request = std::move(request)] {
    travel(last_answer_);
    world_.at(last_answer_, [self, event = request()] { self->post(event); });
  });
}

void ClientModel::post(Event event) {
  if (dead) return;
  events_.push_back(std::move(event));
  wake();
}

void ClientModel::wake_soon() {
  if (std::exchange(waking_, true)) return;
  world_.after(world_.network_delay(), [self = shared_from_this()] {
    self->waking_ = false;
    if (!self->dead) self->wake();
  });
}

bool ClientModel::survives() {
  dead = dead || world_.chance(world_.setup.faults.kill);
  return !dead;
}

void ClientModel::assign(const kafka::Assignment& assignment) {
  post([this, assignment](kafka::GroupEvents& events) {
    reading_[assignment.id] = {.next = assignment.offset, .assignment = ++assignments_};
    events.on_assigned(assignment);
  });
}

void ClientModel::revoke(std::vector<kafka::PartitionId> partitions, bool lost) {
  revoking_ = partitions;
  post(
      [partitions = std::move(partitions), lost](kafka::GroupEvents& events) { events.on_revoking(partitions, lost); });
}

void ClientModel::revoked() {
  if (dead) return;
  note_handover();
  const auto partitions = std::exchange(revoking_, {});
  for (const kafka::PartitionId id : partitions) reading_.erase(id);
  if (std::exchange(expelled_, false)) {
    cluster_.join(shared_from_this());
  } else {
    cluster_.release(*this, partitions);
  }
}

void ClientModel::learn_of_expulsion() {
  post([this](kafka::GroupEvents& events) {
    expelled_ = true;
    revoking_.clear();
    for (const auto& [id, reading] : reading_) revoking_.push_back(id);
    events.on_revoking(revoking_, true);
  });
}

void ClientModel::note_handover() {
  if (last_refusal_ > world_.now() - 2s || last_answer_ > world_.now()) world_.trace.unclean.push_back(world_.now());
}

}  // namespace lazaret::testing
