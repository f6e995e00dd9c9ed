#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "../../support/mutate.hpp"
#include "handlers/child_protocol.hpp"
#include "handlers/http_reply.hpp"

namespace lazaret::handlers {
namespace {

using namespace std::chrono_literals;
using State = ReplyReader::State;

/// Cuts the bytes where a network or a pipe might.
std::vector<std::string_view> random_pieces(std::string_view bytes, std::mt19937& random) {
  std::vector<std::string_view> pieces;
  for (; !bytes.empty(); bytes.remove_prefix(pieces.back().size()))
    pieces.push_back(bytes.substr(0, 1 + (random() % 20)));
  return pieces;
}

State feed_all(ReplyReader& reader, const std::vector<std::string_view>& pieces) {
  reader.reset();
  for (const auto piece : pieces) {
    if (const auto state = reader.feed(piece); state != State::more) return state;
  }
  return State::more;
}

const std::string kChunkedReply =
    "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 503 Busy\r\nretry-after: 7\r\nTransfer-Encoding: chunked\r\n\r\n"
    "3\r\ntoo\r\n5\r\n busy\r\n0\r\nX: y\r\n\r\n";

TEST(HttpReply, IsTheSameHoweverItIsCut) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  ReplyReader reader;
  for (int i = 0; i < 200; ++i) {
    ASSERT_EQ(feed_all(reader, random_pieces(kChunkedReply, random)), State::reusable);
    ASSERT_EQ(std::tie(reader.reply().status, reader.reply().retry_after, reader.reply().body),
              std::tuple(503, "7", "too busy"));
  }
}

TEST(HttpReply, SpendsAConnectionThatCannotBeTrustedAgain) {
  ReplyReader reader;
  for (const auto* bytes :
       {"HTTP/1.1 204 x\r\nConnection: close\r\n\r\n", "HTTP/1.0 204 x\r\n\r\n", "HTTP/1.1 204 x\r\n\r\nextra"}) {
    EXPECT_EQ(feed_all(reader, {bytes}), State::spent) << bytes;
    EXPECT_EQ(reader.reply().status, 204);
  }
  EXPECT_EQ(feed_all(reader, {"SSH-2.0-OpenSSH\r\n\r\n"}), State::spent);
  EXPECT_EQ(reader.reply().status, 0);
}

TEST(HttpReply, GivesUpOnAnEndlessOne) {
  const std::string block(4096, 'x');
  for (const auto* head : {"HTTP/1.1 200 OK\r\n\r\n", "HTTP/1.1 200 OK\r\nX: "}) {
    std::vector<std::string_view> pieces(300, block);
    pieces.front() = head;
    ReplyReader reader;
    EXPECT_EQ(feed_all(reader, pieces), State::spent);
    EXPECT_LE(reader.reply().body.size(), 8192U);
  }
}

TEST(HttpReply, DamagedBytesNeverBecomeAStatusOutsideTheTable) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  ReplyReader reader;
  for (int i = 0; i < 5000; ++i) {
    const auto bytes = test_support::mutated(kChunkedReply, "\r\n:; 09f", random);
    const auto state = feed_all(reader, random_pieces(bytes, random));
    const int status = reader.reply().status;
    ASSERT_TRUE((status == 0 && state != State::reusable) || (status >= 200 && status <= 999)) << bytes;
  }
}

std::string_view meaning(const ReplyTable& table, int status) {
  const auto verdict = table.verdict({.status = status}, {});
  return verdict.failure() == nullptr ? "done" : name(verdict.failure()->failure_class);
}

TEST(ReplyTable, OneStatusWinsOverItsHundred) {
  const auto table = ReplyTable::make({"501=reject", "5XX = later", "409=done"});
  EXPECT_EQ(meaning(*table, 501), "data");
  EXPECT_EQ(meaning(*table, 500), "overload");
  EXPECT_EQ(meaning(*table, 409), "done");
  EXPECT_EQ(meaning(*table, 404), "transient");
  for (const auto* rule : {"409", "409=ok", "99=done", "4x9=done", "9xx=done", "=done"})
    EXPECT_FALSE(ReplyTable::make({rule})) << rule;
  EXPECT_FALSE(ReplyTable::make({"409=done", "409=reject"}));
}

TEST(ReplyTable, RetryAfterIsSecondsOrADateAndAtMostADay) {
  const Time now = std::chrono::sys_days(std::chrono::year(2026) / 3 / 1);
  const auto wait = [&](const char* text) {
    return ReplyTable::make({})->verdict({.status = 429, .retry_after = text}, now).failure()->after;
  };
  EXPECT_EQ(wait("120"), 2min);
  EXPECT_EQ(wait("Sun, 01 Mar 2026 00:05:00 GMT"), 5min);
  EXPECT_EQ(wait("99999999999"), 24h);
  EXPECT_EQ(wait("-5"), 0s);
  EXPECT_EQ(wait("soon"), 0s);
}

TEST(ChildOutput, TheAnswerIsFoundAmongAnyNoise) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  OutputScanner scanner([](std::string_view) {});
  for (int i = 0; i < 3000; ++i) {
    const auto noise = test_support::mutated("{\"tag\":\"lz1.2\"}\nlz1.1 done\ndone\npartial", "\n\r lz", random);
    scanner.await("lz7.7");
    const auto output = noise + "lz7.7 reject why\n" + noise;
    std::vector<std::string> answers;
    for (const auto piece : random_pieces(output, random)) {
      if (const auto answer = scanner.feed(piece)) answers.push_back(*answer);
    }
    ASSERT_THAT(answers, ::testing::ElementsAre("reject why")) << noise;
  }
}

TEST(ChildOutput, AnEndlessLineIsPassedOnAndHidesNoAnswer) {
  int strays = 0;
  OutputScanner scanner([&](std::string_view) { ++strays; });
  scanner.await("tag");
  EXPECT_FALSE(scanner.feed(std::string(3 << 20, '.') + "ta"));
  EXPECT_EQ(strays, 1);
  EXPECT_EQ(scanner.feed("g done\n"), "done");
}

TEST(ChildAnswer, CarriesAReasonOrDetails) {
  EXPECT_EQ(parse_answer("done\r")->failure(), nullptr);
  EXPECT_EQ(parse_answer("reject {not json")->failure()->reason, "{not json");
  const auto later = parse_answer(R"(later {"reason": "a\nb", "type": "Busy", "after": 1.5})");
  EXPECT_EQ(std::tie(later->failure()->reason, later->failure()->type, later->failure()->after),
            std::tuple("a\nb", "Busy", 1500ms));
  EXPECT_FALSE(parse_answer("ok"));
  EXPECT_FALSE(parse_answer("donee"));
}

}  // namespace
}  // namespace lazaret::handlers
