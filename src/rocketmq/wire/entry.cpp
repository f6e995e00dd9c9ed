#include "rocketmq/wire/entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/try.hpp"
#include "format/fields.hpp"
#include "format/words.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr std::string_view kEntryHeader = "lazaret-entry";
constexpr std::string_view kEntryVersion = "1";
constexpr std::string_view kReceiptHeader = "lazaret-receipt";
constexpr std::string_view kHandled = "handled";

}  // namespace

Message to_message(Entry entry) {
  Message message = format::seal(std::move(entry.envelope));
  auto terms =
      fmt::format("{} {} {} {}", kEntryVersion, format::epoch_ms(entry.due), entry.deaths_if_lapsed, entry.ticket);
  message.headers.insert(message.headers.end() - 1, {.name = std::string(kEntryHeader), .value = std::move(terms)});
  return message;
}

Message to_message(const Receipt& receipt) {
  return {.value = std::string(receipt.handled ? kHandled : "quarantined"),
          .headers = {{.name = std::string(kReceiptHeader), .value = receipt.ticket}}};
}

Result<Entry> entry_from(Message stored) {
  if (stored.headers.size() < 2 || (stored.headers.end() - 2)->name != kEntryHeader) {
    return fail("the message is not one that Lazaret wrote", Error::Kind::not_found);
  }
  const std::string text = (stored.headers.end() - 2)->value.value_or("");
  std::string_view terms = text;
  if (const auto version = format::take_until(terms, ' '); version != kEntryVersion) {
    return fail(fmt::format("the entry has version {:?}, and this build reads version {}; upgrade Lazaret", version,
                            kEntryVersion));
  }
  const auto due = format::number_from<std::int64_t>(format::take_until(terms, ' '));
  const auto deaths = format::number_from<std::uint32_t>(format::take_until(terms, ' '));
  if (!due || !deaths) return fail(fmt::format("the entry's header {} is damaged", kEntryHeader), Error::Kind::damaged);
  LAZARET_ASSIGN(auto envelope, format::unseal(std::move(stored)));
  return Entry{.envelope = std::move(envelope),
               .due = format::from_epoch_ms(*due),
               .ticket = std::string(terms),
               .deaths_if_lapsed = *deaths};
}

std::optional<Receipt> receipt_from(const Message& stored) {
  const auto header = std::ranges::find(stored.headers, kReceiptHeader, &Header::name);
  if (format::is_sealed(stored) || header == stored.headers.end()) return std::nullopt;
  return Receipt{.ticket = header->value.value_or(""), .handled = stored.value == kHandled};
}

}  // namespace lazaret::rocketmq
