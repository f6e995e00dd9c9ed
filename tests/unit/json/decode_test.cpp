#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <unordered_map>

#include "events.hpp"
#include "lazaret/lazaret.hpp"

namespace events {

struct Snake {
  int loan_id = 0;
  static std::string json_name(std::string_view member) { return lazaret::camel_case(member); }
};

struct Foreign {
  int kind = 0;
};
inline std::string_view json_name(std::type_identity<Foreign> /*type*/, std::string_view /*member*/) { return "class"; }

namespace {

using lazaret::from_json;
using testing::AllOf;
using testing::EndsWith;
using testing::StartsWith;

struct Unlinked {
  int id = 0;
};

TEST(Json, FillsEveryKindOfMember) {
  const auto order = from_json<Order>(R"({"totals":{"a":1,"b":-2},"amount":-9007199254740993,"paid":true,"rate":2,
    "gift":{"sku":"\u4e66\n\u0000","count":255},"lines":[{"count":1,"sku":"","note":"n"}]})");
  EXPECT_EQ(order.value(), (Order{.amount = -9007199254740993,
                                  .paid = true,
                                  .rate = 2.0,
                                  .gift = Line{.sku = std::string("书\n\0", 5), .count = 255},
                                  .lines = {{Line{.sku = "", .count = 1, .note = "n"}}},
                                  .totals = {{{"a", 1}, {"b", -2}}}}));
}

TEST(Json, DecodesOtherRootsThanStructs) {
  EXPECT_EQ(from_json<std::deque<bool>>("[true,false]").value(), (std::deque{true, false}));
  EXPECT_EQ((from_json<std::unordered_map<std::string, float>>(R"({"a":0.5})").value().at("a")), 0.5F);
  EXPECT_EQ(from_json<std::string>(R"("text")").value(), "text");
  EXPECT_EQ(from_json<Unlinked>(R"({"id":4})").value().id, 4);
}

TEST(Json, IgnoresUnknownFields) {
  EXPECT_EQ(complaint(R"({"x":{"amount":"no"},"x":[null],"amount":1,"Amount":"no"})"), "");
}

TEST(Json, AcceptsIntegersOfAnyLengthWhereNoIntegerIsWanted) {
  for (const std::string digits : {"18446744073709551616", "89014103211118510720", "-9223372036854775809",
                                   "-89014103211118510720", "123456789012345678901234567890"}) {
    const auto order = from_json<Order>(R"({"x":[)" + digits + R"( ],"amount":1,"rate":)" + digits + "}");
    EXPECT_EQ(order.value().rate, std::stod(digits));
    EXPECT_THAT(complaint(R"({"amount":)" + digits + "}"), StartsWith("json.range: field /amount is outside"));
  }
}

TEST(Json, AcceptsAByteOrderMarkAndLineEnds) { EXPECT_EQ(complaint("\xEF\xBB\xBF{\r\n\"amount\": 1\r\n}\r\n"), ""); }

TEST(Json, NamesTheFieldThatDoesNotFit) {
  const std::map<std::string, std::string> expected{
      {"{}", "json.missing: field /amount is missing"},
      {R"({"amount":null})", "json.null: field /amount is null, expected an integer"},
      {R"({"amount":"12"})", "json.type: field /amount is a string, expected an integer"},
      {R"({"amount":1.0})", "json.type: field /amount is a number with a fraction or an exponent, expected an integer"},
      {R"({"amount":1,"amount":1})", "json.duplicate: field /amount appears twice"},
      {R"({"paid":1})", "json.type: field /paid is an integer, expected a boolean"},
      {R"({"rate":true})", "json.type: field /rate is a boolean, expected a number"},
      {R"({"lines":{}})", "json.type: field /lines is an object, expected an array"},
      {R"({"lines":[{"sku":"","count":1},{"count":1}]})", "json.missing: field /lines/1/sku is missing"},
      {R"({"gift":{"sku":[]}})", "json.type: field /gift/sku is an array, expected a string"},
      {R"({"gift":{"count":256}})", "json.range: field /gift/count is outside 0 to 255"},
      {R"({"totals":[]})", "json.type: field /totals is an array, expected an object"},
      {R"({"totals":{"a/~":null}})", "json.null: field /totals/a~1~0 is null, expected an integer"},
      {R"({"totals":{"a":1,"\u0061":2}})", "json.duplicate: field /totals/a appears twice"},
      {"[]", "json.type: the value is an array, expected an object"},
      {"null", "json.null: the value is null, expected an object"},
  };
  for (const auto& [text, reason] : expected) EXPECT_EQ(complaint(text), reason) << text;
}

TEST(Json, RefusesMalformedTextEvenWhereNobodyReads) {
  const std::map<std::string, std::string> expected{
      {R"({"amount":1,"x":tru})", "field /x is not valid JSON: unexpected text"},
      {R"({"amount":1,"x":nul})", "field /x is not valid JSON: unexpected text"},
      {R"({"amount":1,"x":[0,{"y":01}]})",
       "field /x/1/y is not valid JSON: a number is malformed, or too large for a double"},
      {R"({"amount":1,"x":"\q"})", "field /x is not valid JSON: a string has a bad escape"},
      {R"({"amount":1,})", "the value is not valid JSON: unexpected text"},
      {R"({"amount":1)", "the value is not valid JSON: it is cut off, or text follows its end"},
      {R"({"amount":1}{"amount":2})", "the value is not valid JSON: text follows its end"},
      {R"({"amou)", "the value is not valid JSON: a string is never closed"},
      {"{\"x\":\"\xFF\"}", "the value is not valid JSON: it is not UTF-8"},
      {"payload=corrupt", "the value is not valid JSON: it does not start with { or ["},
      {" \n", "the value is not valid JSON: it holds only white space"},
  };
  for (const auto& [text, reason] : expected) EXPECT_EQ(complaint(text), "json.syntax: " + reason) << text;
}

TEST(Json, TellsANullValueFromAnEmptyOne) {
  EXPECT_EQ(complaint(std::nullopt), "json.tombstone: the value is null (a tombstone), expected JSON");
  EXPECT_EQ(complaint(""), "json.empty: the value is empty, expected JSON");
}

TEST(Json, AnOptionalEventTakesTombstones) {
  std::optional<Order> order = Order{.amount = 1};
  EXPECT_EQ(lazaret::decode_json(std::nullopt, order).failure(), nullptr);
  EXPECT_EQ(order, std::nullopt);
}

template <class Integer>
void expect_exact_range(std::string_view below, std::string_view above) {
  for (const Integer edge : {std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()}) {
    EXPECT_EQ(from_json<Integer>(std::to_string(edge)).value(), edge);
  }
  for (const auto outside : {below, above}) {
    EXPECT_THAT(complaint<std::vector<Integer>>("[" + std::string(outside) + "]"), StartsWith("json.range"));
  }
}

TEST(Json, ChecksTheRangeOfEachNumberType) {
  expect_exact_range<std::int8_t>("-129", "128");
  expect_exact_range<std::uint16_t>("-1", "65536");
  expect_exact_range<std::int32_t>("-2147483649", "2147483648");
  expect_exact_range<std::int64_t>("-9223372036854775809", "9223372036854775808");
  expect_exact_range<std::uint64_t>("-1", "18446744073709551616");
  EXPECT_EQ(complaint<float>("1e39"), "json.range: the value is too large for a float");
  EXPECT_EQ(complaint<double>(std::string(400, '9')), "json.range: the value is too large for a double");
}

TEST(Json, RenamesMembersByTheHook) {
  EXPECT_EQ(from_json<Snake>(R"({"loanId":7})").value().loan_id, 7);
  EXPECT_EQ(from_json<Snake>(R"({"loan_id":7})").error().message, "field /loanId is missing");
  EXPECT_EQ(from_json<Foreign>(R"({"class":3})").value().kind, 3);
}

std::string nested_trees(std::size_t trees) {
  std::string text;
  for (std::size_t i = 0; i < trees; ++i) text += R"({"children":[)";
  for (std::size_t i = 0; i < trees; ++i) text += "]}";
  return text;
}

TEST(Json, LimitsDepthAndSize) {
  EXPECT_EQ(complaint<Tree>(nested_trees(lazaret::kMaxJsonDepth / 2)), "");
  EXPECT_THAT(complaint<Tree>(nested_trees(100'000)),
              AllOf(StartsWith("json.depth: field /children/0/"), EndsWith("... is nested deeper than 1000 levels")));
  EXPECT_EQ(complaint(R"({"amount":1,"x":")" + std::string(5'000'000, 'x') + R"("})"), "");
  EXPECT_THAT(complaint(std::string(lazaret::kMaxJsonBytes + 1, ' ')), StartsWith("json.size"));
}

TEST(Json, ShortensALongKeyAtACharacterBoundary) {
  std::string key;
  for (int i = 0; i < 1000; ++i) key += "书";
  EXPECT_THAT(complaint(R"({"totals":{"x)" + key + R"(":null}})"),
              AllOf(EndsWith("书... is null, expected an integer"), testing::SizeIs(testing::Lt(300))));
}

}  // namespace
}  // namespace events
