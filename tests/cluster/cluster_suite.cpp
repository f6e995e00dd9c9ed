// What `broker::Cluster` promises on every broker. tests/e2e/rocketmq/test_contract.py runs it on each real one.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <future>
#include <thread>

#include "clock/clock.hpp"
#include "format/envelope.hpp"
#include "kafka/client/connect.hpp"
#include "rocketmq/cluster/connect.hpp"

namespace lazaret::broker {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class T>
std::optional<Error::Kind> refusal(const Result<T>& result) {
  return result ? std::nullopt : std::optional(result.error().kind);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::unique_ptr<Cluster> connection() {
  const std::string name_server = variable("CLUSTER_NAMESRV");
  if (name_server.empty()) return must(kafka::connect(variable("CLUSTER_BOOTSTRAP"), {}, log_to_stderr));
  return must(rocketmq::connect(must(rocketmq::Client::open(name_server, {}))));
}

class ClusterContract : public ::testing::Test {
 public:
  void append(const TopicPartition& to, const std::vector<Message>& messages) const {
    std::vector<Outgoing> records;
    records.reserve(messages.size());
    for (const Message& message : messages) records.push_back({.to = to, .message = message});
    must(cluster->write(records));
  }

  void append_numbers(const TopicPartition& to, int count) const {
    std::vector<Message> messages;
    messages.reserve(count);
    for (int i = 0; i < count; ++i) messages.push_back({.value = std::to_string(i)});
    append(to, messages);
  }

  [[nodiscard]] std::int64_t end_of(const TopicPartition& where) const {
    return must(cluster->offsets({&where, 1})).front().end;
  }

  [[nodiscard]] std::vector<StoredRecord> read(const TopicPartition& from, OffsetRange range) const {
    std::vector<StoredRecord> records;
    must(cluster->read(from, range, [&](StoredRecord&& record) {
      records.push_back(std::move(record));
      return true;
    }));
    return records;
  }

  [[nodiscard]] std::vector<std::string> values(const TopicPartition& from, OffsetRange range) const {
    std::vector<std::string> found;
    for (const auto& record : read(from, range)) found.push_back(record.message.value.value_or("null"));
    return found;
  }

  std::unique_ptr<Cluster> cluster = connection();
  std::string name =
      fmt::format("{}-{}", variable("CLUSTER_PREFIX"), ::testing::UnitTest::GetInstance()->current_test_info()->line());
  std::string group = name + "-group";
  TopicInfo topic = must(cluster->ensure_topic({.name = name, .partitions = 2}));
  std::vector<TopicPartition> partitions = partitions_of(topic);
  TopicPartition first = partitions.front();
  TopicPartition last = partitions.back();
};

TEST_F(ClusterContract, EveryConnectionSeesOneId) {
  EXPECT_THAT(cluster->id(), Not(IsEmpty()));
  EXPECT_EQ(connection()->id(), cluster->id());
}

TEST_F(ClusterContract, ATopicThatExistsIsLeftAsItIs) {
  EXPECT_EQ(partitions_of(must(cluster->ensure_topic({.name = name, .partitions = 5}))), partitions);
  EXPECT_EQ(partitions_of(must(cluster->topic(name))), partitions);
  EXPECT_TRUE(cluster->ensure_partitions(name, 2));
  EXPECT_TRUE(topic.has(last.partition));
  EXPECT_FALSE(topic.has(last.partition + 1));
  EXPECT_GT(must(cluster->settings(name)).retention_ms, 0);
}

TEST_F(ClusterContract, WhatIsMissingIsNotFoundAndIsNotCreated) {
  const std::vector names{name + "-missing", name};
  EXPECT_EQ(refusal(cluster->topic(names.front())), Error::Kind::not_found);
  EXPECT_EQ(must(cluster->extents(names)).size(), partitions.size());
  EXPECT_THAT(must(cluster->describe_groups({&group, 1})).front().members, IsEmpty());
  EXPECT_THAT(must(must(cluster->all_commits({&group, 1})).front()), IsEmpty());
  EXPECT_THAT(must(cluster->groups()), Not(Contains(group)));
  EXPECT_EQ(refusal(cluster->topic(names.front())), Error::Kind::not_found);
}

TEST_F(ClusterContract, RecordsAreStoredInOrderInTheirOwnPartition) {
  constexpr int kCount = 3000;
  append_numbers(last, kCount);
  const auto records = read(last, {.begin = 0, .end = kCount});
  ASSERT_EQ(records.size(), kCount);
  for (int i = 0; i < kCount; ++i)
    ASSERT_EQ(std::pair(records[i].offset, records[i].message.value.value_or("")),
              std::pair(std::int64_t{i}, std::to_string(i)));
  EXPECT_LT(std::chrono::abs(now() - records.back().timestamp), 5min);
  EXPECT_EQ(end_of(first), 0);
  EXPECT_EQ(must(cluster->extents({&name, 1})).at(last).value_or(Extent{}).end, kCount);
}

TEST_F(ClusterContract, LargeRecordsAmongSmallOnesKeepTheirPlaces) {
  std::vector<Message> messages;
  std::vector<std::string> expected;
  for (std::size_t i = 0; i < 200; ++i) {
    expected.push_back(std::to_string(i) + std::string(i % 50 == 7 ? 300'000 : (i % 3) * 30'000, 'x'));
    messages.push_back({.value = expected.back()});
  }
  append(first, messages);
  EXPECT_TRUE(values(first, {.begin = 0, .end = 200}) == expected);
}

TEST_F(ClusterContract, AnEnvelopeComesBackByteForByte) {
  const std::vector<Message> originals{
      {},
      {.key = "", .value = ""},
      {.key = "a b", .value = "v", .headers = {{.name = "z", .value = "1"}, {.name = "TAGS", .value = "中"}}},
      {.key = "\xff",
       .value = std::string("\0\xfe", 2),
       .headers = {
           {.name = "a", .value = "1"}, {.name = "DELAY", .value = std::nullopt}, {.name = "a", .value = "\x01"}}}};
  std::vector<Message> sealed;
  sealed.reserve(originals.size());
  for (const Message& each : originals)
    sealed.push_back(
        format::seal({.message = each, .origin = {.topic = "t"}, .history = {.failure = {.reason = "r"}}}));
  append(first, sealed);
  const auto records = read(first, {.begin = 0, .end = 4});
  ASSERT_EQ(records.size(), sealed.size());
  for (std::size_t i = 0; i < sealed.size(); ++i) EXPECT_EQ(records[i].message, sealed[i]) << i;
}

TEST_F(ClusterContract, AReadKeepsToItsRangeAndToThePartition) {
  append_numbers(first, 5);
  EXPECT_THAT(values(first, {.begin = 1, .end = 3}), ElementsAre("1", "2"));
  EXPECT_THAT(values(first, {.begin = 3, .end = 1000}), ElementsAre("3", "4"));
  EXPECT_THAT(values(first, {.begin = 5, .end = 1000}), IsEmpty());
  EXPECT_THAT(values(first, {.begin = 2, .end = 2}), IsEmpty());
  EXPECT_EQ(refusal(cluster->read(first, {.begin = 9, .end = 12}, [](auto&&) { return true; })),
            Error::Kind::not_found);
}

TEST_F(ClusterContract, AReaderMayStopAndMayCallAgain) {
  append_numbers(first, 100);
  std::vector<std::string> inner;
  must(cluster->read(first, {.begin = 0, .end = 100}, [&](StoredRecord&& record) {
    inner.push_back(values(first, {.begin = 99 - record.offset, .end = 100}).front());
    return inner.size() < 2;
  }));
  EXPECT_THAT(inner, ElementsAre("99", "98"));
}

TEST_F(ClusterContract, ATimeFindsTheFirstRecordAtOrAfterIt) {
  append_numbers(first, 3);
  std::this_thread::sleep_for(5ms);
  append_numbers(first, 3);
  const auto records = read(first, {.begin = 0, .end = 6});
  const auto at = [&](Time time) { return must(cluster->offsets_at(partitions, time)); };
  EXPECT_EQ(at(records.front().timestamp - 1h).front(), 0);
  EXPECT_EQ(at(records[2].timestamp + 1ms).front(), 3);
  EXPECT_EQ(at(records[3].timestamp).front(), 3);
  EXPECT_EQ(at(records.back().timestamp + 1ms).front(), std::nullopt);
  EXPECT_EQ(at(records.front().timestamp).back(), std::nullopt);
}

TEST_F(ClusterContract, ACommitMovesOnePartitionAndKeepsItsMetadata) {
  append_numbers(first, 5);
  append_numbers(last, 5);
  for (const std::string& metadata : {std::string(340, 'm') + "中", std::string("short"), std::string()}) {
    must(cluster->move_offsets(group, {{last, {.offset = 3, .metadata = metadata}}}));
    const auto commits = must(connection()->committed(group, partitions));
    EXPECT_FALSE(commits.front());
    EXPECT_EQ(commits.back().value_or(Commit{}).offset, 3);
    EXPECT_EQ(commits.back().value_or(Commit{}).metadata, metadata);
  }
  EXPECT_THAT(must(cluster->groups()), Contains(group));
}

TEST_F(ClusterContract, FewGroupsAndManyShowTheSameCommits) {
  append_numbers(last, 5);
  must(cluster->move_offsets(group, {{last, {.offset = 0, .metadata = "noted"}}}));
  for (std::vector groups{group}; groups.size() < 20; groups.resize(groups.size() * 12, name + "-nobody")) {
    const auto all = must(cluster->all_commits(groups));
    ASSERT_EQ(all.size(), groups.size());
    const auto commits = must(all.front());
    ASSERT_EQ(commits.size(), 1);
    EXPECT_EQ(commits.at(last).offset, 0);
    EXPECT_EQ(commits.at(last).metadata, "noted");
  }
}

TEST_F(ClusterContract, ThreadsMayShareOne) {
  const auto work = [&](const TopicPartition& where) {
    for (int round = 0; round < 5; ++round) append_numbers(where, 20);
    return read(where, {.begin = 0, .end = 1000}).size();
  };
  auto other = std::async(std::launch::async, work, first);
  EXPECT_EQ(work(last), 100);
  EXPECT_EQ(other.get(), 100);
}

}  // namespace
}  // namespace lazaret::broker
