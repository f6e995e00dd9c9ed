#include "rocketmq/source/held.hpp"

namespace lazaret::rocketmq {
namespace {

const Stored& stored_at(const void* handle) { return *static_cast<const Stored*>(handle); }
const format::Envelope& envelope_at(const void* handle) { return *static_cast<const format::Envelope*>(handle); }

constexpr detail::Backing kStoredBacking{.timestamp = [](const void* handle) { return stored_at(handle).born; },
                                         .headers = [](const void* handle) { return headers_of(stored_at(handle)); },
                                         .id = [](const void* handle) { return stored_at(handle).id(); }};

constexpr detail::Backing kEntryBacking{
    .timestamp = [](const void* handle) { return envelope_at(handle).origin.timestamp; },
    .headers = [](const void* handle) { return envelope_at(handle).message.headers; },
    .id = [](const void* handle) { return envelope_at(handle).origin.message_id; }};

}  // namespace

void Held::show() {
  const Station& station = *feed().station;
  record.topic = station.topic;
  if (entry) {
    const format::Envelope& kept = entry->envelope;
    record.partition = kept.origin.partition;
    record.offset = kept.origin.offset;
    record.key = kept.message.key;
    record.value = kept.message.value;
    record.internal = {.backing = &kEntryBacking, .handle = &kept};
    return;
  }
  // The broker's own retry topic does not say where a message was first.
  const bool in_place = lease.retry_kind == 0 && feed().kind == Feed::Kind::source;
  record.partition = station.first_partition + (in_place ? stored.queue : 0);
  record.offset = in_place ? stored.offset : -1;
  record.key = stored.property("KEYS");
  record.value = unpacked ? std::string_view(*unpacked) : stored.body;
  record.internal = {.backing = &kStoredBacking, .handle = &stored};
}

format::Envelope Held::envelope() const {
  format::Envelope envelope = entry ? entry->envelope : format::Envelope{.message = message_of(stored)};
  envelope.origin = {.topic = std::string(record.topic),
                     .partition = record.partition,
                     .offset = record.offset,
                     .timestamp = record.timestamp(),
                     .message_id = record.id()};
  envelope.group = feed().reading.group;
  if (history) envelope.history = *history;
  return envelope;
}

}  // namespace lazaret::rocketmq
