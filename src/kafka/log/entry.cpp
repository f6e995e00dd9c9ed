#include "kafka/log/entry.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/container_hash/hash.hpp>
#include <locale>
#include <tuple>

#include "format/fields.hpp"

namespace lazaret::kafka {
namespace {

using format::Fields;
using format::put;

constexpr std::string_view kLogHeader = "lazaret-log";
constexpr std::string_view kLogVersion = "1";
constexpr std::string_view kWriterHeader = "lazaret-writer";
constexpr std::string_view kNudgePrefix = "now/";

/// An entry ends with the due time, the key, whether the value is null, the writer and the version.
constexpr std::size_t kEntryTrailer = 5;

/// A group's name may hold what a topic's may not. Each such byte is spelled out, so that groups keep apart.
std::string as_topic_name(std::string_view group) {
  std::string name;
  for (const char c : group) {
    const bool legal = std::isalnum(c, std::locale::classic()) || c == '.' || c == '_' || c == '-';
    name += legal ? std::string(1, c) : fmt::format("-x{:02x}", static_cast<unsigned char>(c));
  }
  return name;
}

std::string key_text(const EntryKey& key) {
  return fmt::format("{}:{}{}{}", key.topic_id, key.offset, key.plan.empty() ? "" : ":", key.plan);
}

Message message_of(Entry entry) {
  Message stored = format::seal(std::move(entry.envelope));
  put(stored.headers, "lazaret-due", std::to_string(format::epoch_ms(entry.due)));
  stored.headers.push_back({.name = "lazaret-key", .value = std::exchange(stored.key, key_text(entry.key))});
  put(stored.headers, "lazaret-null-value", stored.value ? "0" : "1");
  if (!stored.value) stored.value.emplace();  // A null value would be a tombstone.
  return stored;
}

Message message_of(const Tombstone& tombstone) {
  Message stored{.key = key_text(tombstone.key)};
  put(stored.headers, "lazaret-outcome", tombstone.outcome == Tombstone::Outcome::handled ? "handled" : "quarantined");
  if (tombstone.lane) put(stored.headers, "lazaret-lane", std::to_string(*tombstone.lane));
  return stored;
}

/// Its value is null, so that compaction removes it without anybody's help.
Message message_of(Nudge nudge) {
  Message stored{.key = fmt::format("{}{}", kNudgePrefix, key_text(nudge.key))};
  put(stored.headers, "lazaret-operator", std::move(nudge.person));
  put(stored.headers, "reason", std::move(nudge.reason));
  return stored;
}

Result<LogRecord> read_entry(EntryKey key, Message stored) {
  if (stored.headers.size() < kEntryTrailer) return fail("the entry's headers are missing");
  Fields fields(std::span(stored.headers).last(kEntryTrailer));
  const Time due = fields.time("lazaret-due");
  if (fields.number<int>("lazaret-null-value") == 1) stored.value.reset();
  Header* source_key = fields.find("lazaret-key");
  if (source_key == nullptr || !fields.bad().empty()) return fail("the entry's headers are damaged");
  stored.key = std::move(source_key->value);
  stored.headers.resize(stored.headers.size() - kEntryTrailer);

  auto envelope = format::unseal(std::move(stored));
  if (!envelope) return std::unexpected(envelope.error());
  return Entry{.key = std::move(key), .envelope = std::move(*envelope), .due = due};
}

}  // namespace

std::string retry_topic(std::string_view topic, std::string_view group) {
  return fmt::format("{}.{}.retry", topic, as_topic_name(group));
}

std::string quarantine_topic(std::string_view pattern, std::string_view topic, std::string_view group) {
  std::string name(pattern);
  boost::replace_all(name, "{topic}", topic);
  boost::replace_all(name, "{group}", as_topic_name(group));
  return name;
}

std::int64_t EntryKey::id_in(std::string_view source_topic_id) const {
  if (plan.empty() && topic_id == source_topic_id) return offset;
  return -1 - static_cast<std::int64_t>(boost::hash_value(std::tie(topic_id, offset, plan)) >> 2U);
}

std::optional<EntryKey> entry_key(std::string_view text) {
  const auto first = text.find(':');
  if (first == std::string_view::npos) return std::nullopt;
  const auto second = std::min(text.find(':', first + 1), text.size());
  const auto offset = format::number_from<std::int64_t>(text.substr(first + 1, second - first - 1));
  if (!offset || *offset < 0) return std::nullopt;
  return EntryKey{.topic_id = std::string(text.substr(0, first)),
                  .offset = *offset,
                  .plan = std::string(text.substr(std::min(second + 1, text.size())))};
}

bool is_nudge(std::string_view key) { return key.starts_with(kNudgePrefix); }

Message encode(LogRecord record, std::string_view writer) {
  Message stored = std::visit([](auto& kind) { return message_of(std::move(kind)); }, record);
  stored.headers.push_back({.name = std::string(kWriterHeader), .value = std::string(writer)});
  put(stored.headers, kLogHeader, std::string(kLogVersion));
  return stored;
}

Result<LogRecord> decode(Message stored) {
  if (stored.headers.empty() || stored.headers.back().name != kLogHeader) {
    return fail("Lazaret did not write it", Error::Kind::not_found);
  }
  if (const auto& version = stored.headers.back().value; version != kLogVersion) {
    return fail(fmt::format("it has version {:?}, and this build reads version {}; upgrade Lazaret",
                            version.value_or(""), kLogVersion));
  }
  std::string_view text = Bytes(stored.key).value_or("");
  const bool nudge = is_nudge(text);
  if (nudge) text.remove_prefix(kNudgePrefix.size());
  auto key = entry_key(text);
  if (!key) return fail("its key is damaged");
  if (stored.value) return read_entry(std::move(*key), std::move(stored));

  const Fields fields(stored.headers);
  if (nudge) {
    return Nudge{.key = std::move(*key), .person = fields.text("lazaret-operator"), .reason = fields.text("reason")};
  }
  const bool handled = fields.text("lazaret-outcome") == "handled";
  return Tombstone{.key = std::move(*key),
                   .outcome = handled ? Tombstone::Outcome::handled : Tombstone::Outcome::quarantined,
                   .lane = format::number_from<std::uint64_t>(fields.text("lazaret-lane"))};
}

std::string_view writer_of(const Message& stored) {
  if (stored.headers.size() < 2) return {};
  const Header& header = *(stored.headers.end() - 2);
  return header.name == kWriterHeader ? Bytes(header.value).value_or("") : "";
}

}  // namespace lazaret::kafka
