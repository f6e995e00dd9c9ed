// The literals here are the formats as docs/formats states them. Stored data must keep opening, so they never change.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kafka/log/entry.hpp"
#include "kafka/log/marks.hpp"
#include "support.hpp"

namespace lazaret {
namespace {

using ::testing::HasSubstr;

const Message kOriginal{.key = "k", .value = "v", .headers = {{"reason", "the producer's own"}}};

const Message kEnvelopeVersion1{.key = "k",
                                .value = "v",
                                .headers = {{"reason", "the producer's own"},
                                            {"original-topic", "loans"},
                                            {"original-partition", "3"},
                                            {"original-offset", "42"},
                                            {"quarantined-at", "4000"},
                                            {"reason", "why"},
                                            {"lazaret-timestamp", "1000"},
                                            {"lazaret-topic-id", "T1"},
                                            {"lazaret-group", "libraryd"},
                                            {"lazaret-class", "program"},
                                            {"lazaret-error-type", "Bug"},
                                            {"lazaret-stack", "at x"},
                                            {"lazaret-attempts", "7"},
                                            {"lazaret-waits", "4"},
                                            {"lazaret-deaths", "1"},
                                            {"lazaret-first-failure", "2000"},
                                            {"lazaret-last-failure", "3000"},
                                            {"lazaret-decoder", "Loan"},
                                            {"lazaret-why", "reached max-attempts"},
                                            {"lazaret-operator", "oncall"},
                                            {"lazaret-source-headers", "1"},
                                            {"lazaret-envelope", "1"}}};

TEST(Envelope, IsWrittenAndReadAsVersion1) {
  EXPECT_EQ(format::seal(sample_envelope(kOriginal)), kEnvelopeVersion1);
  const auto read = format::unseal(kEnvelopeVersion1).value();
  EXPECT_EQ(read.message, kOriginal);
  EXPECT_EQ(format::seal(read), kEnvelopeVersion1);
}

TEST(Envelope, OfANewerVersionAsksForAnUpgrade) {
  Message stored = kEnvelopeVersion1;
  stored.headers.back().value = "2";
  EXPECT_THAT(format::unseal(stored).error().message, HasSubstr("upgrade"));
}

TEST(Envelope, CutsALongReasonBetweenCharacters) {
  auto envelope = sample_envelope({});
  envelope.history.failure.reason.clear();
  for (int i = 0; i < 1000; ++i) envelope.history.failure.reason += "书";
  EXPECT_THAT(format::unseal(format::seal(envelope))->history.failure.reason, ::testing::EndsWith("书..."));
}

TEST(Envelope, PartsHoldThePackedMessage) {
  const auto parts = format::split(sample_envelope({.value = "", .headers = {{"h", "xy"}}}), 2);
  EXPECT_EQ(parts.at(0).value.value() + parts.at(1).value.value(), "-:0:1:h2:xy");
  EXPECT_EQ(format::part_of(parts[1])->index, 1);
  EXPECT_FALSE(format::unseal(parts[0]));
  EXPECT_THAT(format::join(std::span(parts).first(1)).error().message, HasSubstr("missing"));
}

TEST(RetryLog, EntryIsWrittenAndReadAsVersion1) {
  Message stored = kEnvelopeVersion1;
  stored.key = "T1:42:plan-1";
  stored.headers.insert(stored.headers.end(), {{"lazaret-due", "5000"},
                                               {"lazaret-key", "k"},
                                               {"lazaret-null-value", "0"},
                                               {"lazaret-writer", "w"},
                                               {"lazaret-log", "1"}});
  const kafka::Entry entry{
      .key = {"T1", 42, "plan-1"}, .envelope = sample_envelope(kOriginal), .due = Time(std::chrono::seconds(5))};
  EXPECT_EQ(kafka::encode(entry, "w"), stored);
  EXPECT_EQ(kafka::encode(kafka::decode(stored).value(), "w"), stored);
}

TEST(RetryLog, TombstoneAndNudgeAreWrittenAndReadAsVersion1) {
  const Message tombstone{
      .key = "T1:42",
      .headers = {{"lazaret-outcome", "handled"}, {"lazaret-lane", "9"}, {"lazaret-writer", ""}, {"lazaret-log", "1"}}};
  const Message nudge{
      .key = "now/T1:42",
      .headers = {{"lazaret-operator", "oncall"}, {"reason", "mended"}, {"lazaret-writer", ""}, {"lazaret-log", "1"}}};
  EXPECT_EQ(kafka::encode(kafka::Tombstone{.key = {"T1", 42}, .lane = 9}), tombstone);
  EXPECT_EQ(kafka::encode(kafka::Nudge{.key = {"T1", 42}, .person = "oncall", .reason = "mended"}), nudge);
  for (const Message& stored : {tombstone, nudge}) EXPECT_EQ(kafka::encode(kafka::decode(stored).value()), stored);
}

TEST(RetryLog, TellsAStrayRecordFromOneOfANewerVersion) {
  EXPECT_EQ(kafka::decode({.key = "k", .value = "v"}).error().kind, Error::Kind::not_found);
  const auto newer = kafka::decode({.key = "T1:42", .headers = {{"lazaret-log", "2"}}}).error();
  EXPECT_NE(newer.kind, Error::Kind::not_found);
  EXPECT_THAT(newer.message, HasSubstr("upgrade"));
}

TEST(RetryLog, HasALegalNameForAnyGroup) {
  EXPECT_EQ(kafka::retry_topic("loans", "team/a b"), "loans.team-x2fa-x20b.retry");
  EXPECT_EQ(kafka::quarantine_topic("{topic}.{group}.dlq", "loans", "a_b"), "loans.a_b.dlq");
}

TEST(CommitMetadata, IsWrittenAndReadAsVersion1) {
  const kafka::Marks marks{.topic_id = "T1",
                           .replay_from = 5,
                           .horizon = 300,
                           .narrow_until = 900,
                           .suspects = {7, -8},
                           .tallies = {{44, 1}},
                           .alone = kafka::Tally{44, 2}};
  const std::string text = "lz1 t=T1 r=5 h=300 n=900 s=7 s=-8 d=44:1 a=44:2";
  EXPECT_EQ(kafka::to_metadata(marks), text);
  EXPECT_EQ(kafka::marks_from(text), marks);
  EXPECT_EQ(kafka::marks_from(text + " z=later"), marks);
}

TEST(CommitMetadata, OfOthersIsIgnoredAndOursThatCannotBeReadIsRefused) {
  for (const char* foreign : {"", "lz", "lz4 compressed", "{\"offset\":3}", "bgAMgA=="}) {
    EXPECT_EQ(kafka::marks_from(foreign), kafka::Marks{}) << foreign;
  }
  EXPECT_THAT(kafka::marks_from("lz2 t=T1").error().message, HasSubstr("upgrade"));
  EXPECT_THAT(kafka::marks_from("lz1 t=T1 r=-1").error().message, HasSubstr("r=-1"));
}

}  // namespace
}  // namespace lazaret
