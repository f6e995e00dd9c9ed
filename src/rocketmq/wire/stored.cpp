#include "rocketmq/wire/stored.hpp"

#include <fmt/format.h>

#include "format/fields.hpp"
#include "rocketmq/wire/big_endian.hpp"
#include "rocketmq/wire/compression.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr std::int32_t kShortTopicMagic = -626843481;
constexpr std::int32_t kLongTopicMagic = -626843477;
constexpr std::uint32_t kBornOnIpv6 = 0x10;
constexpr std::uint32_t kStoredOnIpv6 = 0x20;

std::optional<Stored> read_one(Reader in) {
  Stored message;
  const auto magic = in.number<std::int32_t>();
  message.checksum = in.number<std::uint32_t>();
  message.queue = in.number<std::int32_t>();
  message.user_flag = in.number<std::int32_t>();
  message.offset = in.number<std::int64_t>();
  in.bytes(8);  // Its place in the commit log.
  const auto flags = in.number<std::uint32_t>();
  message.compressed = (flags & kCompressedFlag) != 0;
  message.born = format::from_epoch_ms(in.number<std::int64_t>());
  in.bytes((flags & kBornOnIpv6) != 0 ? 20 : 8);
  message.stored_at = format::from_epoch_ms(in.number<std::int64_t>());
  in.bytes((flags & kStoredOnIpv6) != 0 ? 20 : 8);
  message.redeliveries = static_cast<std::uint32_t>(std::max(in.number<std::int32_t>(), 0));
  in.bytes(8);  // Its transaction.
  message.body = in.counted<std::uint32_t>();
  message.topic = magic == kLongTopicMagic ? in.counted<std::uint16_t>() : in.counted<std::uint8_t>();
  message.properties = in.counted<std::uint16_t>();
  const bool sound = !in.overrun() && (magic == kShortTopicMagic || magic == kLongTopicMagic);
  return sound && message.queue >= 0 && message.offset >= 0 ? std::optional(message) : std::nullopt;
}

}  // namespace

Bytes Stored::property(std::string_view name) const {
  for (auto at = properties.find(name); at != std::string_view::npos; at = properties.find(name, at + 1)) {
    const auto rest = properties.substr(at + name.size());
    if ((at == 0 || properties[at - 1] == kValueEnd) && rest.starts_with(kNameEnd)) {
      return rest.substr(0, rest.find(kValueEnd)).substr(1);
    }
  }
  return std::nullopt;
}

// Older brokers store a batch's id after each message's own, and keep only the batch's in a copy. Taking that one would
// make equal messages of a batch look like repeats, so the first is taken, and the keys and tag tell copies apart.
std::string Stored::id() const {
  const auto labels = body_checksum(property("KEYS").value_or("")) + (2 * body_checksum(property("TAGS").value_or("")));
  return fmt::format("{}-{}-{:08x}", property("UNIQ_KEY").value_or(""), format::epoch_ms(born), checksum ^ labels);
}

Result<> Stored::verify() const {
  if (checksum == 0 || checksum == body_checksum(body)) return {};
  return fail("the body does not match its checksum", Error::Kind::damaged);
}

Result<std::vector<Stored>> read_stored(std::string_view body) {
  constexpr std::size_t kUsualBatch = 32;
  std::vector<Stored> messages;
  messages.reserve(kUsualBatch);
  for (Reader in(body); !in.rest().empty();) {
    const auto message = read_one(Reader(in.bytes(in.number<std::uint32_t>() - 4U)));
    if (!message) {
      return fail(fmt::format("message {} of a reply is damaged", messages.size() + 1), Error::Kind::damaged);
    }
    messages.push_back(*message);
  }
  return messages;
}

}  // namespace lazaret::rocketmq
