#include "cases/letters.hpp"

#include <fmt/format.h>

#include "format/bytes.hpp"
#include "format/case_id.hpp"

namespace lazaret::cases {
namespace {

/// Some writers put a whole payload in the message, and every list would carry it.
constexpr std::size_t kLongestReason = 4096;

std::size_t blob_size(const Blob& blob) { return blob ? blob->size() : 0; }

std::string stored_text(std::string text) {
  format::make_text(text);
  return text;
}

/// The dead-letter topic stands in for a group, and the letter's own place for an origin, that its writer left out.
std::string id_for(const format::Envelope& envelope, const format::Origin& place) {
  const format::Origin& origin = envelope.origin;
  const bool located =
      !origin.topic.empty() && (!origin.message_id.empty() || (origin.partition >= 0 && origin.offset >= 0));
  return format::case_id(envelope.group.empty() ? "@" + place.topic : envelope.group, located ? origin : place);
}

void read_redrive_headers(std::vector<Header>& headers, Letter& letter) {
  const format::Fields fields(headers);
  const auto text = [&](std::string_view header_name) {
    const Header* header = fields.find(header_name);
    return header != nullptr ? stored_text(header->value.value_or("")) : "";
  };
  const std::string& topic = letter.head.origin_topic;
  if (fields.find(format::kCaseHeader) == nullptr || (!topic.empty() && text(format::kCaseTopicHeader) != topic))
    return;
  letter.redriven_case = text(format::kCaseHeader);
  letter.redriven_plan = text(format::kPlanHeader).substr(0, 64);
  format::make_text(letter.redriven_plan);
}

}  // namespace

void LetterOpener::add(std::int32_t partition, broker::StoredRecord record) {
  reach(partition, record.offset + 1);
  if (add_part(partition, record)) return;
  add(partition, record.offset, format::read_dead_letter(std::move(record.message), source_.topic, record.timestamp));
}

bool LetterOpener::add_part(std::int32_t partition, broker::StoredRecord& record) {
  const auto part = format::part_of(record.message);
  if (!part) return false;
  // Without its part header, it reads as the envelope of the whole.
  Message bare{.headers = record.message.headers};
  bare.headers.erase(bare.headers.end() - 2);
  const auto envelope = format::unseal(std::move(bare));
  if (!envelope) return false;
  batch_.bytes += blob_size(record.message.value);
  batch_.parts.push_back({.source = source_.id,
                          .whole = format::short_digest(part->whole),
                          .number = static_cast<std::int64_t>(part->index),
                          .case_id = format::case_id(envelope->group, envelope->origin),
                          .source_partition = partition,
                          .source_offset = record.offset,
                          .value = std::move(record.message.value),
                          .headers = pack_headers(record.message.headers)});
  return true;
}

void LetterOpener::add(std::int32_t partition, std::int64_t offset, format::DeadLetter letter) {
  format::Envelope& envelope = letter.envelope;
  Failure& failure = envelope.history.failure;
  const auto when = [&](Time time) { return time != Time{} ? time : envelope.written_at; };
  if (failure.reason.size() > kLongestReason && failure.stack.empty()) failure.stack = failure.reason;
  failure.reason.resize(std::min(failure.reason.size(), kLongestReason));
  Letter& added = batch_.letters.emplace_back(Case{
      .id =
          id_for(envelope,
                 {.topic = source_.topic, .partition = partition, .offset = offset, .timestamp = envelope.written_at}),
      .source = source_.id,
      .source_partition = partition,
      .source_offset = offset,
      .format = std::string(letter.format),
      .origin_topic = stored_text(std::move(envelope.origin.topic)),
      .origin_partition = envelope.origin.partition,
      .origin_offset = envelope.origin.offset,
      .origin_time = envelope.origin.timestamp,
      .origin_topic_id = stored_text(std::move(envelope.origin.topic_id)),
      .consumer_group = stored_text(std::move(envelope.group)),
      .key_hash = key_hash(envelope.message.key),
      .error_class = std::string(name(failure.failure_class)),
      .error_type = stored_text(std::move(failure.type)),
      .reason = stored_text(std::move(failure.reason)),
      .attempts = envelope.history.attempts,
      .first_failure = when(envelope.history.first_failure),
      .last_failure = when(envelope.history.last_failure),
      .decoder = stored_text(std::move(envelope.decoder)),
      .why = stored_text(std::move(envelope.why)),
      .person = stored_text(std::move(envelope.person)),
      .origin_message_id = stored_text(std::move(envelope.origin.message_id))});
  added.head.cause = causes_.cause_of(added.head);
  labeller_.label(added.head, envelope.message);
  read_redrive_headers(envelope.message.headers, added);
  added.head.record_key = std::move(envelope.message.key);
  added.body = {.value = std::move(envelope.message.value),
                .headers = pack_headers(envelope.message.headers),
                .stack = stored_text(std::move(failure.stack))};
  batch_.bytes += sizeof(Letter) + blob_size(added.head.record_key) + added.head.reason.size() +
                  blob_size(added.body.value) + blob_size(added.body.headers) + added.body.stack.size();
}

Batch LetterOpener::take() {
  batch_.causes = causes_.take();
  return std::exchange(batch_, {});
}

}  // namespace lazaret::cases
