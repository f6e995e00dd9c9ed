#include <gtest/gtest.h>

#include "kafka/log/entry.hpp"
#include "kafka/log/marks.hpp"
#include "support.hpp"

namespace lazaret {
namespace {

TEST(AnyMessage, SurvivesTheRetryLogQuarantineAndSplitting) {
  Generator generator(1);
  for (int i = 0; i < 1500; ++i) {
    const Message original = generator.message();
    const auto envelope = sample_envelope(original);
    ASSERT_EQ(format::unseal(format::seal(envelope)).value().message, original) << i;
    ASSERT_EQ(format::join(format::split(envelope, 1 + generator.below(9))).value().message, original) << i;

    const Message logged = kafka::encode(kafka::Entry{.key = {"T1", 42}, .envelope = envelope});
    ASSERT_TRUE(logged.value) << "it would be a tombstone";
    ASSERT_EQ(std::get<kafka::Entry>(kafka::decode(logged).value()).envelope.message, original) << i;
  }
}

TEST(DamagedRecords, AreRefusedOrReadAsSomethingThatCanBeWrittenAgain) {
  Generator generator(2);
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    const auto envelope = sample_envelope(generator.message());
    Message logged = kafka::encode(kafka::Entry{.key = {"T1", 42}, .envelope = envelope});
    auto parts = format::split(envelope, 2);
    for (auto times = 1 + generator.below(4); times > 0; --times) {
      generator.damage(logged);
      generator.damage(parts[generator.below(2)]);
    }
    const auto record = kafka::decode(logged);
    const auto joined = format::join(parts);
    ASSERT_TRUE(!record || kafka::decode(kafka::encode(*record))) << i;
    ASSERT_TRUE(!joined || format::unseal(format::seal(*joined))) << i;
    refused += (record ? 0 : 1) + (joined ? 0 : 1);
  }
  EXPECT_GT(refused, 1000);
}

TEST(DamagedCommitMetadata, IsRefusedOrReadAsSomethingThatCanBeWrittenAgain) {
  Generator generator(3);
  for (int i = 0; i < 20'000; ++i) {
    std::string text = "lz1 t=T1 r=5 h=300 n=900 s=7 s=-8 d=44:1 a=44:2";
    text.replace(generator.below(text.size()), generator.below(4), generator.bytes(3));
    const auto marks = kafka::marks_from(text);
    ASSERT_TRUE(!marks || kafka::marks_from(kafka::to_metadata(*marks)) == *marks) << text;
  }
}

}  // namespace
}  // namespace lazaret
