#include "kafka/log/held.hpp"

namespace lazaret::kafka {
namespace {

const format::Envelope& envelope_behind(const void* handle) { return static_cast<const Entry*>(handle)->envelope; }

constexpr detail::Backing kEntryBacking{
    .timestamp = [](const void* handle) { return envelope_behind(handle).origin.timestamp; },
    .headers = [](const void* handle) { return envelope_behind(handle).message.headers; },
};

}  // namespace

std::size_t bytes_of(const Entry& entry) {
  const auto& [key, value, headers] = entry.envelope.message;
  const Failure& failure = entry.envelope.history.failure;
  std::size_t bytes = sizeof(Entry) + 256 + Bytes(key).value_or("").size() + Bytes(value).value_or("").size() +
                      failure.reason.size() + failure.stack.size();
  for (const Header& header : headers) {
    bytes += sizeof(Header) + header.name.size() + Bytes(header.value).value_or("").size();
  }
  return bytes;
}

HeldPool::~HeldPool() {
  for (Held& held : all_) {
    if (held.lent) take_back(held);
  }
}

Held& HeldPool::lend(std::string_view topic, RecordId id, std::shared_ptr<Entry> entry) {
  Held& held = spare();
  const format::Envelope& envelope = entry->envelope;
  held.record = {.topic = topic,
                 .partition = envelope.origin.partition,
                 .offset = envelope.origin.offset,
                 .key = envelope.message.key,
                 .value = envelope.message.value,
                 .internal = {.backing = &kEntryBacking, .handle = entry.get()}};
  if (envelope.history.first_failure != Time{}) held.history = std::make_unique<core::History>(envelope.history);
  held.suspect = held.deaths() > 0;
  held.id = id;
  held.bytes = static_cast<std::uint32_t>(kafka::bytes_of(*entry));
  held.entry = std::move(entry);
  retry_bytes_ += held.bytes;
  return held;
}

}  // namespace lazaret::kafka
