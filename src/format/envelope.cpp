#include "format/envelope.hpp"

#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>

#include "format/fields.hpp"
#include "format/pack.hpp"

namespace lazaret::format {
namespace {

constexpr std::string_view kEnvelopeHeader = "lazaret-envelope";
constexpr std::string_view kEnvelopeVersion = "1";
constexpr std::string_view kPartHeader = "lazaret-part";

void cut_text(std::string& text, std::size_t limit) {
  constexpr std::string_view kCut = "...";
  if (text.size() <= limit) return;
  std::size_t size = limit - kCut.size();
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) --size;  // Not inside a character.
  text = text.substr(0, size).append(kCut);
}

std::string unless_zero(std::int64_t number) { return number == 0 ? std::string() : std::to_string(number); }

FailureClass class_named(std::string_view text) {
  for (auto i = std::to_underlying(FailureClass::transient); i <= std::to_underlying(FailureClass::down); ++i) {
    if (name(FailureClass{i}) == text) return FailureClass{i};
  }
  return FailureClass::program;
}

/// Reads our headers, and leaves the rest of the record as the envelope's message.
Result<Envelope> read_envelope(Message stored) {
  if (!is_sealed(stored)) return fail("the record has no Lazaret envelope");
  if (const auto& version = stored.headers.back().value; version != kEnvelopeVersion) {
    return fail(fmt::format("the envelope has version {:?}, and this build reads version {}; upgrade Lazaret",
                            version.value_or(""), kEnvelopeVersion));
  }
  const auto own = Fields(stored.headers).number<std::size_t>("lazaret-source-headers", stored.headers.size());
  if (own >= stored.headers.size()) return fail("the envelope's header lazaret-source-headers is damaged");

  Fields fields(std::span(stored.headers).subspan(own));
  Envelope envelope{
      .origin = {.topic = fields.text("original-topic"),
                 .partition = fields.number<std::int32_t>("original-partition"),
                 .offset = fields.number<std::int64_t>("original-offset"),
                 .timestamp = fields.time("lazaret-timestamp"),
                 .topic_id = fields.text("lazaret-topic-id"),
                 .message_id = fields.text("lazaret-message-id")},
      .group = fields.text("lazaret-group"),
      .history = {.attempts = fields.number<std::uint32_t>("lazaret-attempts", 0),
                  .waits = fields.number<std::uint32_t>("lazaret-waits", 0),
                  .deaths = fields.number<std::uint32_t>("lazaret-deaths", 0),
                  .first_failure = fields.time("lazaret-first-failure"),
                  .last_failure = fields.time("lazaret-last-failure"),
                  .failure = {.failure_class = class_named(fields.text("lazaret-class")),
                              .reason = fields.text("reason"),
                              .type = fields.text("lazaret-error-type"),
                              .stack = fields.text("lazaret-stack")}},
      .decoder = fields.text("lazaret-decoder"),
      .why = fields.text("lazaret-why"),
      .person = fields.text("lazaret-operator"),
      .written_at = fields.time("quarantined-at"),
  };
  if (!fields.bad().empty()) return fail(fmt::format("the envelope's header {} is damaged", fields.bad()));
  stored.headers.resize(own);
  envelope.message = std::move(stored);
  return envelope;
}

}  // namespace

void cap_diagnostics(Failure& failure) {
  cut_text(failure.reason, 2048);
  cut_text(failure.type, 256);
  cut_text(failure.stack, 8192);
}

void shorten_diagnostics(Failure& failure) {
  cut_text(failure.reason, 128);
  cut_text(failure.type, 64);
  failure.stack.clear();
}

Message seal(Envelope envelope) {
  constexpr std::size_t kRoom = 26;  // For ours, and for those that the retry log adds.
  Message stored = std::move(envelope.message);
  auto& headers = stored.headers;
  auto& history = envelope.history;
  const std::size_t own = headers.size();
  headers.reserve(own + kRoom);
  cap_diagnostics(history.failure);

  put(headers, "original-topic", std::move(envelope.origin.topic));
  put(headers, "original-partition", std::to_string(envelope.origin.partition));
  put(headers, "original-offset", std::to_string(envelope.origin.offset));
  put(headers, "quarantined-at", std::to_string(epoch_ms(envelope.written_at)));
  headers.push_back({.name = "reason", .value = std::move(history.failure.reason)});
  put(headers, "lazaret-timestamp", unless_zero(epoch_ms(envelope.origin.timestamp)));
  put(headers, "lazaret-topic-id", std::move(envelope.origin.topic_id));
  put(headers, "lazaret-message-id", std::move(envelope.origin.message_id));
  put(headers, "lazaret-group", std::move(envelope.group));
  put(headers, "lazaret-class", std::string(name(history.failure.failure_class)));
  put(headers, "lazaret-error-type", std::move(history.failure.type));
  put(headers, "lazaret-stack", std::move(history.failure.stack));
  put(headers, "lazaret-attempts", unless_zero(history.attempts));
  put(headers, "lazaret-waits", unless_zero(history.waits));
  put(headers, "lazaret-deaths", unless_zero(history.deaths));
  put(headers, "lazaret-first-failure", unless_zero(epoch_ms(history.first_failure)));
  put(headers, "lazaret-last-failure", unless_zero(epoch_ms(history.last_failure)));
  put(headers, "lazaret-decoder", std::move(envelope.decoder));
  put(headers, "lazaret-why", std::move(envelope.why));
  put(headers, "lazaret-operator", std::move(envelope.person));
  put(headers, "lazaret-source-headers", std::to_string(own));
  put(headers, kEnvelopeHeader, std::string(kEnvelopeVersion));
  return stored;
}

bool is_sealed(const Message& stored) {
  return !stored.headers.empty() && stored.headers.back().name == kEnvelopeHeader;
}

Result<Envelope> unseal(Message stored) {
  if (part_of(stored)) return fail("the record is one part of a split envelope");
  return read_envelope(std::move(stored));
}

std::vector<Message> split(const Envelope& envelope, std::size_t count) {
  const std::string packed = pack(envelope.message);
  Envelope bare = envelope;
  bare.message = {};
  const Message blank = seal(std::move(bare));
  const auto whole = fmt::format("{:016x}-{}", boost::hash<std::string>{}(pack(blank)), count);
  const std::size_t size = (packed.size() + count - 1) / count;

  std::vector<Message> parts(count, blank);
  for (std::size_t i = 0; i < count; ++i) {
    parts[i].value = packed.substr(std::min(i * size, packed.size()), size);
    parts[i].headers.insert(parts[i].headers.end() - 1,
                            {.name = std::string(kPartHeader), .value = fmt::format("{} {}/{}", whole, i + 1, count)});
  }
  return parts;
}

std::optional<Part> part_of(const Message& stored) {
  if (!is_sealed(stored) || stored.headers.size() < 2) return std::nullopt;
  const Header& header = *(stored.headers.end() - 2);
  if (header.name != kPartHeader || !header.value) return std::nullopt;
  const std::string_view text = *header.value;
  const auto space = text.find(' ');
  const auto slash = text.find('/', space);
  if (slash == std::string_view::npos) return std::nullopt;
  const auto number = number_from<std::size_t>(text.substr(space + 1, slash - space - 1));
  const auto count = number_from<std::size_t>(text.substr(slash + 1));
  if (!number || !count || *number == 0 || *number > *count) return std::nullopt;
  return Part{.whole = std::string(text.substr(0, space)), .index = *number - 1, .count = *count};
}

Result<Envelope> join(std::span<const Message> parts) {
  std::string packed;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto part = part_of(parts[i]);
    if (!part || part->index != i || part->count != parts.size()) {
      return fail(fmt::format("part {} of a split envelope is missing", i + 1));
    }
    packed.append(Bytes(parts[i].value).value_or(""));
  }
  auto message = unpack(packed);
  if (!message) return fail("the parts of a split envelope do not fit together");
  auto envelope = read_envelope({.headers = parts.front().headers});
  if (envelope) envelope->message = std::move(*message);
  return envelope;
}

}  // namespace lazaret::format
