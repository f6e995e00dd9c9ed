#include "kafka/log/outbox.hpp"

#include <fmt/format.h>

namespace lazaret::kafka {
namespace {

using namespace std::chrono_literals;

constexpr Duration kWriteBackoff = 500ms;
constexpr Duration kWritePatience = 5s;
constexpr std::size_t kTombstoneBytes = 512;
constexpr std::size_t kSmallestPart = 256;

}  // namespace

// Tickets hold the partition's serial number, so that the answer to a former assignment's write is taken for no other.
Outbox::Outbox(Shared& shared, PartitionId source, std::uint64_t serial, std::string writer)
    : shared_(shared), source_(source), writer_(std::move(writer)), last_ticket_(serial << 40U) {}

Outbox::Ticket Outbox::write(std::shared_ptr<Entry> entry, Write::To to, Then then) {
  const std::size_t bytes = bytes_of(*entry);
  entry->envelope.written_at = shared_.now;
  return add({.entry = std::move(entry), .to = to, .then = std::move(then), .bytes = bytes});
}

Outbox::Ticket Outbox::write(Tombstone tombstone, Then then) {
  return add({.tombstone = std::move(tombstone), .then = std::move(then), .bytes = kTombstoneBytes});
}

Outbox::Ticket Outbox::add(Item item) {
  item.since = shared_.now;
  bytes_ += item.bytes;
  shared_.unwritten_bytes += item.bytes;
  const Ticket ticket = ++last_ticket_;
  send(ticket, items_.emplace_hint(items_.end(), ticket, std::move(item))->second);
  return ticket;
}

void Outbox::amend(Ticket ticket) { items_.at(ticket).amended = true; }

void Outbox::withdraw(Ticket ticket) { items_.at(ticket).withdrawn = true; }

void Outbox::send(Ticket ticket, Item& item) {
  auto parts = messages(item);
  item.amended = false;
  item.result = {};
  item.in_flight = parts.size();
  for (Message& part : parts) {
    shared_.client.write(
        {.token = ticket, .source = source_, .to = item.to, .message = std::move(part), .alone = item.squeeze > kNone});
  }
}

std::vector<Message> Outbox::messages(const Item& item) const {
  std::vector<Message> parts;
  if (item.tombstone) {
    parts.push_back(encode(*item.tombstone, writer_));
    return parts;
  }
  Entry entry = *item.entry;
  if (item.squeeze >= kShortened) format::shorten_diagnostics(entry.envelope.history.failure);
  if (item.squeeze >= kSplit) return format::split(entry.envelope, std::size_t{2} << (item.squeeze - kSplit));
  parts.push_back(item.to == Write::To::quarantine ? format::seal(std::move(entry.envelope))
                                                   : encode(std::move(entry), writer_));
  return parts;
}

/// An entry is one record, because compaction keeps one for each key. One that does not fit waits in memory.
bool Outbox::can_squeeze(const Item& item) {
  if (item.squeeze < kShortened) return true;
  return item.to == Write::To::quarantine && (item.bytes >> (item.squeeze - kShortened)) > kSmallestPart;
}

void Outbox::on_written(Ticket ticket, const WriteResult& result) {
  const auto found = items_.find(ticket);
  if (found == items_.end()) return;
  Item& item = found->second;
  if (item.result.outcome == WriteResult::Outcome::stored) item.result = result;
  if (--item.in_flight > 0) return;

  if (item.result.outcome == WriteResult::Outcome::stored) {
    if (item.amended && !item.withdrawn) return send(ticket, item);
    return finish(found, item.result.offset);
  }
  if (item.withdrawn) return finish(found, std::nullopt);
  if (item.result.outcome == WriteResult::Outcome::too_large && can_squeeze(item)) {
    ++item.squeeze;
    return send(ticket, item);
  }
  if (item.result.outcome == WriteResult::Outcome::too_large && !std::exchange(item.cannot_fit, true)) ++unfit_;
  failing_ = ticket;
  cause_ = item.result.cause;
  failed_.push_back(ticket);
  retry_at_ = std::min(retry_at_, shared_.now + kWriteBackoff);
}

void Outbox::finish(std::map<Ticket, Item>::iterator item, std::optional<std::int64_t> offset) {
  if (failing_ == item->first) failing_.reset();
  if (item->second.cannot_fit) --unfit_;
  bytes_ -= item->second.bytes;
  shared_.unwritten_bytes -= item->second.bytes;
  const Then then = std::move(item->second.then);
  items_.erase(item);
  then(offset);
}

Time Outbox::tick() {
  if (shared_.now < retry_at_) return retry_at_;
  retry_at_ = Time::max();
  for (const Ticket ticket : std::exchange(failed_, {})) {
    const auto item = items_.find(ticket);
    if (item->second.withdrawn) {
      finish(item, std::nullopt);
    } else {
      send(ticket, item->second);
    }
  }
  return retry_at_;
}

std::string Outbox::blocked() const {
  if (failing_) return cause_;
  if (items_.empty()) return {};
  const Item& oldest = items_.begin()->second;
  if (shared_.now - oldest.since < kWritePatience) return {};
  return fmt::format("a write to the {} has not been acknowledged for {}; check that the topic exists and has a leader",
                     oldest.to == Write::To::quarantine ? "quarantine topic" : "retry log",
                     core::spoken(shared_.now - oldest.since));
}

}  // namespace lazaret::kafka
