#include "rocketmq/wire/payload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <random>
#include <set>

#include "core/try.hpp"
#include "format/bytes.hpp"
#include "format/envelope.hpp"
#include "format/fields.hpp"
#include "format/pack.hpp"
#include "rocketmq/wire/compression.hpp"

namespace lazaret::rocketmq {
namespace {

constexpr std::string_view kKeysProperty = "KEYS";
constexpr std::string_view kIdProperty = "UNIQ_KEY";
constexpr std::string_view kOrderProperty = "lazaret-order";
constexpr std::string_view kPackedProperty = "lazaret-packed";
constexpr std::string_view kUserFlagHeader = "lazaret-user-flag";

/// A broker takes 32,767, and adds some of its own at each retry.
constexpr std::size_t kPropertyBytes = 31'000;

/// Smaller bodies are left readable in RocketMQ's own tools.
constexpr std::size_t kCompressFrom = 128 << 10;

bool is_brokers_own(std::string_view name) {
  static const std::set<std::string_view> kNames{"1ST_POP_TIME",
                                                 "ARRIVE_TIME",
                                                 "BORN_TIMESTAMP",
                                                 "CHECK_IMMUNITY_TIME_IN_SECONDS",
                                                 "CLUSTER",
                                                 "CONSUME_START_TIME",
                                                 "CORRECTION_FLAG",
                                                 "DELAY",
                                                 "DLQ_ORIGIN_MESSAGE_ID",
                                                 "DLQ_ORIGIN_TOPIC",
                                                 "DUP_INFO",
                                                 "EXTEND_UNIQ_INFO",
                                                 "INNER_BASE",
                                                 "INNER_MULTI_DISPATCH",
                                                 "INNER_MULTI_QUEUE_OFFSET",
                                                 "INNER_NUM",
                                                 "INSTANCE_ID",
                                                 "MAX_OFFSET",
                                                 "MAX_RECONSUME_TIMES",
                                                 "MIN_OFFSET",
                                                 "MQ2_FLAG",
                                                 "MSG_REGION",
                                                 "ORIGIN_GROUP",
                                                 "ORIGIN_MESSAGE_ID",
                                                 "PGROUP",
                                                 "POP_CK",
                                                 "POP_CK_OFFSET",
                                                 "PUSH_REPLY_TIME",
                                                 "REAL_QID",
                                                 "REAL_TOPIC",
                                                 "RECONSUME_TIME",
                                                 "RETRY_TOPIC",
                                                 "TIMER_DELAY_LEVEL",
                                                 "TIMER_DELAY_MS",
                                                 "TIMER_DELAY_SEC",
                                                 "TIMER_DELIVER_MS",
                                                 "TIMER_DEL_UNIQKEY",
                                                 "TIMER_DEQUEUE_MS",
                                                 "TIMER_ENGINE_TYPE",
                                                 "TIMER_ENQUEUE_MS",
                                                 "TIMER_OUT_MS",
                                                 "TIMER_ROLL_LABEL",
                                                 "TIMER_ROLL_TIMES",
                                                 "TRACE_ON",
                                                 "TRANSACTION_CHECK_TIMES",
                                                 "TRANSFER_FLAG",
                                                 "TRAN_MSG",
                                                 "TRAN_PREPARED_QUEUE_OFFSET",
                                                 "WAIT",
                                                 "__BORNHOST",
                                                 "__CRC32#",
                                                 "__STARTDELIVERTIME",
                                                 "__transactionId__"};
  return kNames.contains(name);
}

/// Brokers read properties as UTF-8, have no escapes, and drop empty ones.
bool fits_property(Bytes text) {
  return text && !text->empty() && format::is_text(*text) && text->find_first_of("\x01\x02") == std::string_view::npos;
}

std::string new_message_id() {
  thread_local std::mt19937_64 random = [] {
    std::random_device entropy;
    std::seed_seq seed{entropy(), entropy(), entropy(), entropy()};
    return std::mt19937_64(seed);
  }();
  return fmt::format("{:016X}{:016X}", random(), random());
}

/// The value as the body and each header as a property. `exact` keeps what a redrive would drop.
Result<Payload> plain_payload(const Message& message, bool exact) {
  const auto refuse = [](std::string_view why) {
    return fail(fmt::format("RocketMQ cannot carry {}", why), Error::Kind::usage);
  };
  if (Bytes(message.value).value_or("").empty()) return refuse("an empty or null value");
  if (message.key && !fits_property(message.key)) return refuse("a key that is empty or is not text");
  Payload payload;
  if (message.key) add_property(payload.properties, kKeysProperty, *message.key);
  std::set<std::string_view> names{kKeysProperty, kOrderProperty, kPackedProperty};
  std::string order;
  for (const auto& [name, value] : message.headers) {
    if (!exact && name == kUserFlagHeader)
      payload.user_flag = format::number_from<std::int32_t>(value.value_or("")).value_or(0);
    if (!exact && (is_brokers_own(name) || name == kIdProperty || name == kUserFlagHeader || name == kDamageHeader))
      continue;
    if (!fits_property(name) || !fits_property(value))
      return refuse(fmt::format("the header {:?}, which is empty or is not text", name));
    if (is_brokers_own(name) || !names.insert(name).second || (exact && name.contains(' '))) {
      return refuse(fmt::format("the header {:?}, which is repeated or reserved", name));
    }
    add_property(payload.properties, name, Bytes(value).value_or(""));
    order.append(order.empty() ? "" : " ").append(name);
  }
  if (exact) add_property(payload.properties, kOrderProperty, order);
  if (!names.contains(kIdProperty)) add_property(payload.properties, kIdProperty, new_message_id());
  // What a broker once took has to go back, however little room that leaves.
  if (exact && payload.properties.size() > kPropertyBytes) return refuse("so many headers");
  payload.body = Bytes(message.value).value_or("");
  return payload;
}

Payload packed_payload(const Message& message) {
  Payload payload{.body = format::pack(message)};
  add_property(payload.properties, kPackedProperty, "1");
  add_property(payload.properties, kIdProperty, new_message_id());
  return payload;
}

Result<std::string> body_of(const Stored& stored) {
  LAZARET_TRY(stored.verify());
  return stored.compressed ? decompress(stored.body) : std::string(stored.body);
}

}  // namespace

void add_property(std::string& properties, std::string_view name, std::string_view value) {
  properties.append(name).append(1, kNameEnd).append(value).append(1, kValueEnd);
}

std::vector<Header> headers_of(const Stored& stored) {
  std::vector<Header> headers;
  if (const auto order = stored.property(kOrderProperty)) {
    std::vector<std::string> names;
    boost::split(names, *order, [](char letter) { return letter == ' '; });
    for (auto& name : names) {
      if (const auto value = stored.property(name))
        headers.push_back({.name = std::move(name), .value = std::string(*value)});
    }
    return headers;
  }
  for_each_property(stored.properties, [&](std::string_view name, std::string_view value) {
    if (name != kKeysProperty && !is_brokers_own(name))
      headers.push_back({.name = std::string(name), .value = std::string(value)});
  });
  if (stored.user_flag != 0) format::put(headers, kUserFlagHeader, std::to_string(stored.user_flag));
  std::ranges::stable_sort(headers, {}, &Header::name);
  headers.erase(std::ranges::unique(headers, {}, &Header::name).begin(), headers.end());
  return headers;
}

Message message_of(const Stored& stored) {
  auto body = body_of(stored);
  if (body && stored.property(kPackedProperty)) {
    if (auto message = format::unpack(*body)) return std::move(*message);
  }
  Message message{.headers = headers_of(stored)};
  if (const auto keys = stored.property(kKeysProperty)) message.key = *keys;
  if (!body) format::put(message.headers, kDamageHeader, body.error().message);
  message.value = body ? std::move(*body) : std::string(stored.body);
  return message;
}

Result<Payload> payload_of(const Message& message) {
  const bool sealed = format::is_sealed(message);
  auto payload = plain_payload(message, sealed);
  if (!payload && sealed) payload = packed_payload(message);
  if (payload && payload->body.size() >= kCompressFrom) {
    std::string packed = compress(payload->body);
    payload->compressed = packed.size() < payload->body.size();
    if (payload->compressed) payload->body = std::move(packed);
  }
  return payload;
}

}  // namespace lazaret::rocketmq
