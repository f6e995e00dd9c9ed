#include "format/dead_letter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "format/bytes.hpp"
#include "format/dead_letter_layouts.hpp"
#include "format/fields.hpp"
#include "format/words.hpp"

namespace lazaret::format {
namespace {

/// Calls `test` with each name of a list, until it is true.
bool any_name(std::string_view names, const auto& test) {
  while (!names.empty()) {
    if (test(take_until(names, ' '))) return true;
  }
  return false;
}

class LetterReader {
 public:
  LetterReader(const Layout& layout, const std::vector<Header>& headers) : layout_(&layout), headers_(&headers) {}

  [[nodiscard]] const Header* find(std::string_view names, Copy copy) const {
    const Header* found = nullptr;
    any_name(names, [&](std::string_view name) {
      for (const Header& header : *headers_) {
        if (header.name == name && (found == nullptr || copy == Copy::last)) found = &header;
      }
      return found != nullptr;
    });
    return found;
  }

  [[nodiscard]] std::string text(std::string_view names, Copy copy) const {
    const Header* header = find(names, copy);
    return header != nullptr ? header->value.value_or("") : "";
  }

  /// Nothing for a number that is absent, unreadable or negative.
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view names, Copy copy) const {
    const std::string bytes = text(names, copy);
    // People copy a framework's header names and write decimals. No real binary number consists of digits' bytes alone.
    auto number = number_from<std::int64_t>(trim(bytes));
    if (!number && layout_->binary) number = big_endian(bytes);
    return number >= 0 ? number : std::nullopt;
  }

  [[nodiscard]] Origin origin() const {
    const Copy copy = layout_->origin_copy;
    const auto partition = number(layout_->partition, copy).value_or(-1);
    return {
        .topic = text(layout_->topic, copy),
        .partition = partition <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(partition) : -1,
        .offset = number(layout_->offset, copy).value_or(-1),
        .timestamp = from_epoch_ms(number(layout_->timestamp, copy).value_or(0)),
        .message_id = text(layout_->message_id, copy)};
  }

  [[nodiscard]] core::History history(Time written_at) const {
    const Copy copy = layout_->error_copy;
    const auto attempts = number(layout_->attempts, copy).value_or(0) - (layout_->counts_next_attempt ? 1 : 0);
    const auto stated = number(layout_->failed_at, copy);
    const Time failed_at = stated ? from_epoch_ms(*stated) : written_at;
    return {.attempts = static_cast<std::uint32_t>(std::clamp<std::int64_t>(attempts, 0, 1'000'000'000)),
            .first_failure = failed_at,
            .last_failure = failed_at,
            .failure = {.reason = text(layout_->reason, copy),
                        .type = text(layout_->type, copy),
                        .stack = text(layout_->stack, copy)}};
  }

 private:
  const Layout* layout_;
  const std::vector<Header>* headers_;
};

/// Other writers record no class of failure, but their decoders' exceptions are well known.
FailureClass class_of(const Failure& failure) {
  const bool undecodable = any_name("erializationException ConversionException DataException jackson JsonParse",
                                    [&](std::string_view word) { return failure.type.contains(word); });
  return undecodable ? FailureClass::data : FailureClass::program;
}

/// Spring's message begins with its wrapper's, which is the same for every failure of a listener.
void drop_spring_wrapper(std::string& reason) {
  for (std::size_t end = 0; reason.starts_with("Listener ") && (end = reason.find("; ")) != std::string::npos;) {
    reason.erase(0, end + 2);
  }
}

Envelope read_foreign(const Layout& layout, Message stored, std::string_view topic, Time written_at) {
  const LetterReader reader(layout, stored.headers);
  Envelope envelope{.origin = reader.origin(),
                    .group = reader.text(layout.group, layout.origin_copy),
                    .history = reader.history(written_at),
                    .decoder = reader.text(layout.decoder, layout.error_copy),
                    .written_at = written_at};
  if (!envelope.group.empty()) envelope.group.insert(0, layout.group_prefix);
  // Spring Cloud Stream names the group only in its topic's name.
  if (const auto prefix = fmt::format("error.{}.", envelope.origin.topic);
      envelope.group.empty() && topic.starts_with(prefix)) {
    envelope.group = topic.substr(prefix.size());
  }
  Failure& failure = envelope.history.failure;
  failure.failure_class = class_of(failure);
  if (layout.format.starts_with("spring")) drop_spring_wrapper(failure.reason);
  if (const Header* key = reader.find(layout.key, Copy::last)) stored.key = key->value;

  std::erase_if(stored.headers, [&](const Header& header) {
    return any_name(layout.bookkeeping, [&](std::string_view name) {
      return name.ends_with('*') ? header.name.starts_with(name.substr(0, name.size() - 1)) : header.name == name;
    });
  });
  envelope.message = std::move(stored);
  return envelope;
}

DeadLetter unknown_letter(Message stored, std::string reason, Time written_at) {
  return {.format = "unknown",
          .envelope = {.message = std::move(stored),
                       .origin = {.partition = -1, .offset = -1},
                       .history = {.first_failure = written_at,
                                   .last_failure = written_at,
                                   .failure = {.failure_class = FailureClass::program, .reason = std::move(reason)}},
                       .written_at = written_at}};
}

}  // namespace

DeadLetter read_dead_letter(Message stored, std::string_view topic, Time written_at) {
  if (is_sealed(stored)) {
    // Only the headers are at risk in a reading that fails, so only they are copied.
    auto envelope = unseal({.headers = stored.headers});
    if (!envelope) return unknown_letter(std::move(stored), std::move(envelope.error().message), written_at);
    envelope->message.key = std::move(stored.key);
    envelope->message.value = std::move(stored.value);
    return {.format = "lazaret", .envelope = std::move(*envelope)};
  }
  for (const Layout& layout : layouts()) {
    const LetterReader reader(layout, stored.headers);
    if (reader.find(layout.topic, Copy::first) == nullptr && reader.find(layout.offset, Copy::first) == nullptr)
      continue;
    return {.format = layout.format, .envelope = read_foreign(layout, std::move(stored), topic, written_at)};
  }
  return unknown_letter(std::move(stored), "its writer recorded no origin and no error that Lazaret can read",
                        written_at);
}

}  // namespace lazaret::format
