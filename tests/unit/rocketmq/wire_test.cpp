#include <gmock/gmock.h>
#include <lz4frame.h>
#include <zstd.h>

#include "../../support/mutate.hpp"
#include "rocketmq/net/access.hpp"
#include "rocketmq/wire/entry.hpp"
#include "rocketmq/wire/names.hpp"
#include "rocketmq/wire/pop.hpp"
#include "rocketmq/wire/tally.hpp"
#include "support.hpp"

namespace lazaret::rocketmq {
namespace {

using namespace std::literals;
using testing::HasSubstr;

std::string lz4_of(std::string_view plain) {
  std::string packed(LZ4F_compressFrameBound(plain.size(), nullptr), '\0');
  packed.resize(LZ4F_compressFrame(packed.data(), packed.size(), plain.data(), plain.size(), nullptr));
  return packed;
}

std::string zstd_of(std::string_view plain) {
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  return packed;
}

Message through_a_broker(const Message& message) {
  Payload payload = payload_of(message).value();
  add_property(payload.properties, "CLUSTER", "DefaultCluster");
  const std::string bytes = stored_bytes(payload);
  return message_of(read_stored(bytes).value().at(0));
}

const std::string& binary_reply() {
  static const std::string kBytes =
      frame_bytes(big(std::int16_t{17}) + "\0\1\2"s + big(9) + big(1) + counted<std::uint32_t>("no topic") +
                      counted<std::uint32_t>(counted<std::uint16_t>("offset") + counted<std::uint32_t>("42")),
                  "body", 1);
  return kBytes;
}

Frame pop_reply() {
  Payload copied{.body = "b"};
  add_property(copied.properties, "POP_CK", "900 1 1 1 1 broker-a 0 900");
  return {.fields = {{"popTime", "1000"},
                     {"invisibleTime", "20000"},
                     {"reviveQid", "3"},
                     {"startOffsetInfo", "0 2 10;1 0 5"},
                     {"msgOffsetInfo", "0 2 11,19;1 0 5"}},
          .body = stored_bytes(copied, 2, 11) + stored_bytes(copied, 2, 19, true) + stored_bytes(copied, 0, 5)};
}

TEST(Frame, CarriesAnyTextInItsFields) {
  const Fields fields{{"i", "KEYS\x01\"键\"\\\n\x02"}};
  const auto frame = decode(encode({.request = Request::send, .fields = fields, .body = "\0body"s}, 7, {})).value();
  EXPECT_EQ(std::tie(frame.opaque, frame.fields, frame.body), std::tuple(7, fields, "\0body"s));
  EXPECT_FALSE(frame.is_reply);
}

TEST(Frame, IsReadWithABinaryHeader) {
  const auto frame = decode(binary_reply()).value();
  EXPECT_EQ(frame_size(binary_reply()), binary_reply().size());
  EXPECT_EQ(std::tuple(frame.code, frame.opaque, frame.remark, frame.number("offset"), frame.body),
            std::tuple(Reply::no_topic, 9, "no topic"s, std::optional<std::int64_t>(42), "body"s));
}

TEST(Frame, OfAnotherProtocolIsRefusedAtItsFirstBytes) {
  EXPECT_THAT(frame_size("HTTP/1.1 400").error().message, HasSubstr("Check the port"));
  EXPECT_FALSE(frame_size("\x15\x03\x03\x00"sv));
}

TEST(Frame, NumbersAsKeysAreQuoted) {
  EXPECT_EQ(standard_json(R"({"a":{0:"x:1",-12:3,"b\"7:":[4]}})"), R"({"a":{"0":"x:1","-12":3,"b\"7:":[4]}})");
}

TEST(Compression, EachCodecIsReadUpToTheLimitAndRefusedPastIt) {
  const std::string plain(100'000, 'z');
  for (const auto& packed : {compress(plain), lz4_of(plain), zstd_of(plain)}) {
    EXPECT_EQ(decompress(packed, plain.size()), plain);
    EXPECT_THAT(decompress(packed, plain.size() - 1).error().message, HasSubstr("past the limit"));
    EXPECT_THAT(decompress(packed.substr(0, packed.size() - 3)).error().message, HasSubstr("cut short"));
    EXPECT_FALSE(decompress(packed + "trailing bytes"));
  }
}

TEST(Payload, KeepsTagKeysAndUserPropertiesAndDropsTheBrokers) {
  const Message back = through_a_broker({.key = "k1 k2",
                                         .value = "v",
                                         .headers = {{"zone", "eu"},
                                                     {"TAGS", "t"},
                                                     {"DELAY", "3"},
                                                     {"WAIT", "false"},
                                                     {"UNIQ_KEY", "old"},
                                                     {"lazaret-user-flag", "5"}}});
  EXPECT_EQ(back.key, "k1 k2");
  EXPECT_THAT(back.headers,
              testing::ElementsAre(Header{"TAGS", "t"}, testing::FieldsAre("UNIQ_KEY", testing::Ne("old")),
                                   Header{"lazaret-user-flag", "5"}, Header{"zone", "eu"}));
}

TEST(Payload, RefusesWhatAnotherConsumerWouldGetChanged) {
  EXPECT_THAT(payload_of({.value = ""}).error().message, HasSubstr("empty or null value"));
  EXPECT_THAT(payload_of({.value = "v", .headers = {{"a", "1"}, {"a", "2"}}}).error().message, HasSubstr("repeated"));
  EXPECT_THAT(payload_of({.value = "v", .headers = {{"a", "x\x02TAGS\x01y"}}}).error().message, HasSubstr("not text"));
}

TEST(Payload, AnyEntryComesBackByteForByte) {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed)
  const std::array<std::optional<std::string>, 10> texts{
      std::nullopt, "", "a", "b c", "reason", "DELAY", "KEYS", "\x01\x02", "\xff", std::string(40'000, 'x')};
  const auto text = [&] { return texts.at(random() % 3 == 0 ? random() % texts.size() : 2); };
  for (int round = 0; round < 2000; ++round) {
    Entry entry{.envelope = {.message = {.key = text(), .value = text()}, .origin = {.topic = "t", .offset = -1}},
                .due = Time(5s),
                .ticket = "plan 7",
                .deaths_if_lapsed = 2};
    entry.envelope.history.failure.reason = text().value_or("").substr(0, 100);
    for (auto count = random() % 3; count > 0; --count)
      entry.envelope.message.headers.push_back({text().value_or(""), text()});
    const Entry back = entry_from(through_a_broker(to_message(entry))).value();
    ASSERT_EQ(back.envelope.message, entry.envelope.message) << round;
    ASSERT_EQ(std::tie(back.envelope.origin, back.due, back.ticket, back.deaths_if_lapsed),
              std::tie(entry.envelope.origin, entry.due, entry.ticket, entry.deaths_if_lapsed));
  }
}

TEST(Payload, ABodyThatFailsItsChecksumIsKeptAsItIs) {
  std::string bytes = stored_bytes({.body = "sound"});
  bytes.replace(bytes.find("sound"), 1, "w");
  const Message message = message_of(read_stored(bytes).value().at(0));
  EXPECT_EQ(message.value, "wound");
  EXPECT_EQ(message.headers.back().name, kDamageHeader);
}

TEST(Entry, OfANewerVersionAsksForAnUpgrade) {
  Message message = to_message(Entry{.envelope = {.origin = {.topic = "t"}}});
  (message.headers.end() - 2)->value = "2 more";
  EXPECT_THAT(entry_from(message).error().message, HasSubstr("upgrade Lazaret"));
}

TEST(Pop, LeasesComeFromTheReplyAndNotFromAMessagesOwnProperty) {
  const Frame reply = pop_reply();
  const auto popped = read_popped(reply).value();
  ASSERT_EQ(popped.size(), 3);
  EXPECT_EQ(popped[1].lease,
            (Lease{.start = 10, .popped_ms = 1000, .invisible_ms = 20000, .revive_queue = 3, .queue = 2}));
  EXPECT_EQ(std::pair(popped[1].lapses, popped[2].lapses), std::pair(0U, 7U));

  const Reading reading{.group = "g", .topic = "t", .broker = "broker-a"};
  EXPECT_EQ(change_call(reading, popped[2].lease, 5, 1s).fields["topic"], "%RETRY%g_t");
  Acks acks;
  for (const Popped& each : popped) acks.add(reading, each.lease, each.stored.offset);
  EXPECT_THAT(acks.take().body,
              testing::AllOf(HasSubstr(R"("r":"0","so":10,"q":2,"rq":3,"pt":1000,"it":20000,"b":"AgI=")"),
                             HasSubstr(R"("r":"1","so":5)")));
}

TEST(Tally, HoldsOnlyForItsOwnOffset) {
  const Tally tally{.history = {.attempts = 1'000'000, .waits = 4, .deaths = 2, .first_failure = Time(1'800'000'000s)},
                    .deaths_if_lapsed = 3,
                    .lapses = 257};
  const TallyWords words = pack_tally(tally, 5'000'000'000);
  const Tally back = unpack_tally(words, 5'000'000'000).value_or(Tally());
  EXPECT_EQ(
      std::tuple(back.history.attempts, back.history.waits, back.history.deaths, back.deaths_if_lapsed, back.lapses),
      std::tuple(131'071, 4, 2, 3, 1));
  EXPECT_EQ(back.history.first_failure, tally.history.first_failure);
  EXPECT_FALSE(unpack_tally(words, 5'000'000'001));
  EXPECT_FALSE(unpack_tally({}, 0));
}

TEST(Names, AreStoredSoTheyNeverChange) {
  EXPECT_EQ(partition_of("broker-a", 3), 3);
  EXPECT_EQ(partition_of("broker-c", 3), 2003);
  EXPECT_EQ(partition_of("rocketmq-0", 3), 1119969003);
  EXPECT_EQ(quarantine_topic("{topic}.quarantine", "orders", "g"), "orders_quarantine");
  EXPECT_EQ(retry_topic("orders", "billing"), "orders_billing_retry_rpc9zb");
  EXPECT_NE(retry_topic("a_b", "c"), retry_topic("a", "b_c"));
  EXPECT_TRUE(check_name("topic", retry_topic(std::string(127, 't'), std::string(120, 'g'))));
}

TEST(Access, TakesRocketMqsOwnSpellingsAndRefusesKafkas) {
  const auto access =
      access_from("a;b:1, [::1]", {{"accessKey", "u"}, {"secret-key", "p"}, {"security.protocol", "SSL"}}).value();
  EXPECT_THAT(access.name_servers, testing::ElementsAre("a:9876", "b:1", "[::1]:9876"));
  EXPECT_TRUE(access.tls && access.verify_host && access.credentials.secret_key == "p");
  EXPECT_THAT(access_from("a", {{"sasl.password", "hidden"}}).error().message,
              testing::AllOf(HasSubstr("sasl.password"), Not(HasSubstr("hidden"))));
  EXPECT_THAT(access_from("a", {{"ssl.ca.location", "ca.pem"}}).error().message, HasSubstr("TLS is off"));
  EXPECT_THAT(access_from("http://a:1", {}).error().message, HasSubstr("HOST:PORT"));
}

TEST(Fuzz, DamagedRepliesAreRefusedOrReadWithinTheirBytes) {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed)
  const auto mutated = [&](const std::string& text) {
    return test_support::mutated(text, "\0\1\2\xff\":{},; 09"sv, random);
  };
  const std::string plain = std::string(300, 'a') + "some other text";
  const std::array packed{compress(plain), lz4_of(plain), zstd_of(plain)};
  const std::string json =
      frame_bytes(R"({"code":0,"flag":1,"opaque":4,"remark":"r","extFields":{"a":"1"}})", R"({0:"a"})");
  const std::string entry = stored_bytes(
      payload_of(to_message(Entry{.envelope = {.message = {.value = "v"}, .origin = {.topic = "t"}}})).value());
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string bytes = mutated(round % 2 == 0 ? json : binary_reply());
    if (const auto frame = decode(bytes)) {
      ASSERT_TRUE(bytes.ends_with(frame->body));
      ASSERT_GE(standard_json(frame->body).size(), frame->body.size());
      ++accepted;
    }
    ASSERT_LE(decompress(mutated(packed.at(round % 3)), 1000).value_or("").size(), 1000);

    Frame reply = pop_reply();
    std::string& part = round % 2 == 0 ? reply.body : std::next(reply.fields.begin(), round % 5)->second;
    part = mutated(part);
    Acks acks;
    const Reading reading;
    for (const Popped& each : read_popped(reply).value_or(std::vector<Popped>())) {
      acks.add(reading, each.lease, each.stored.offset);
      ASSERT_THAT(reply.body, HasSubstr(each.stored.body));
      ++accepted;
    }
    const std::string stored = mutated(entry);
    for (const Stored& each : read_stored(stored).value_or(std::vector<Stored>()))
      accepted += entry_from(message_of(each)) ? 1 : 0;
  }
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace lazaret::rocketmq
