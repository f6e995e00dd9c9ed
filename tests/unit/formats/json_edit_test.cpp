#include "format/json_edit.hpp"

#include <gmock/gmock.h>

#include "format/business_key.hpp"
#include "format/json_view.hpp"
#include "format/mask.hpp"

namespace lazaret::format {
namespace {

using testing::HasSubstr;

std::string edited(std::string text, const Result<JsonEdit>& edit) {
  if (!edit) return edit.error().message;
  const auto applied = edit->apply(text);
  return applied ? text : applied.error().message;
}

TEST(JsonEdit, LeavesEveryOtherByteAlone) {
  EXPECT_EQ(edited("{ \"id\":9007199254740993,\r\n \"price\": 19.90 , \"n\":\"\\u00e9\", \"q\" : 1 }\n",
                   JsonEdit::set("/q=2.50")),
            "{ \"id\":9007199254740993,\r\n \"price\": 19.90 , \"n\":\"\\u00e9\", \"q\" : 2.50 }\n");
}

TEST(JsonEdit, AddsWhatIsMissing) {
  EXPECT_EQ(edited("{}", JsonEdit::set("/a/b~1c/-=1")), R"({"a":{"b/c":[1]}})");
  EXPECT_EQ(edited(R"({"a":[1] })", JsonEdit::set("/a/-=\"x=y\"")), R"({"a":[1,"x=y"] })");
  EXPECT_EQ(edited(R"({"a":{"x":[]} })", JsonEdit::set("/q\"=null")), R"({"a":{"x":[]},"q\u0022":null })");
}

TEST(JsonEdit, RemovesOneCommaWithAChild) {
  const std::string text = R"({"a":1, "b":[1, 2], "c":3})";
  EXPECT_EQ(edited(text, JsonEdit::remove("/a")), R"({"b":[1, 2], "c":3})");
  EXPECT_EQ(edited(text, JsonEdit::remove("/c")), R"({"a":1, "b":[1, 2]})");
  EXPECT_EQ(edited(text, JsonEdit::remove("/b/0")), R"({"a":1, "b":[2], "c":3})");
  EXPECT_EQ(edited(text, JsonEdit::remove("/a/none")), text);
  EXPECT_EQ(edited(R"({"\u0061":1})", JsonEdit::remove("/a")), "{}");
}

TEST(JsonEdit, RefusesWhatItWouldHaveToGuess) {
  EXPECT_THAT(edited("{}", JsonEdit::set("/a=EUR")), HasSubstr(R"('/a="EUR"')"));
  EXPECT_THAT(edited("{}", JsonEdit::set("a=1")), HasSubstr("slash"));
  EXPECT_THAT(edited(R"({"a":1,"a":2})", JsonEdit::set("/a=3")), HasSubstr("twice"));
  EXPECT_THAT(edited(R"({"a":1})", JsonEdit::set("/a/b=3")), HasSubstr("not an object"));
  EXPECT_THAT(edited("[1]", JsonEdit::set("/5=3")), HasSubstr("no element 5"));
}

TEST(JsonView, KeepsTheSpellingOfNumbers) {
  EXPECT_EQ(json_pretty(R"({"a":[19.90,{}],"b" : 123456789012345678901234567890})"),
            "{\n  \"a\": [\n    19.90,\n    {}\n  ],\n  \"b\": 123456789012345678901234567890\n}");
}

TEST(JsonView, DiffsTheSmallestParts) {
  std::string listed;
  for (const auto& change : json_diff(R"({"a":{"x":1,"y":2},"gone":0})", R"({"new/":[], "a":{"y":2, "x":1.0}})")) {
    listed.append(change.pointer)
        .append(" ")
        .append(change.before.value_or("-"))
        .append(" ")
        .append(change.after.value_or("-")) += ';';
  }
  EXPECT_EQ(listed, "/new~1 - [];/a/x 1 1.0;/gone 0 -;");
}

TEST(Mask, HidesNamesAtAnyDepthAndPointersWithWildcards) {
  const auto mask = Mask::parse(std::vector<std::string>{"Email", "/cards/*/pan", "header:Authorization"}).value();
  const std::string json = R"({"to":{"EMAIL":"a@b.example"},"cards":[{"pan":4111111111111111,"n":1}],"pan":7})";
  EXPECT_EQ(mask.apply(json), R"({"to":{"EMAIL":"***"},"cards":[{"pan":"***","n":1}],"pan":7})");
  std::string reason = "card 4111111111111111 of a@b.example";
  mask.scrub(reason, json);
  EXPECT_EQ(reason, "card *** of ***");
  EXPECT_TRUE(mask.hides_header("authorization"));
}

TEST(BusinessKey, ComesFromTheKeyAHeaderOrTheValue) {
  const Message message{
      .key = "k", .value = R"({"id":9007199254740993,"e":"a:\u0062","n":null})", .headers = {{"h", "1"}, {"h", "2"}}};
  EXPECT_EQ(BusinessKey::parse("key")->of(message), "k");
  EXPECT_EQ(BusinessKey::parse("header:h")->of(message), "2");
  EXPECT_EQ(BusinessKey::parse("/e")->of(message), "a:b");
  EXPECT_EQ(BusinessKey::parse("/id, /e")->of(message), "9007199254740993:a\\:b");
  EXPECT_EQ(BusinessKey::parse("/id,/n")->of(message), std::nullopt);
  EXPECT_EQ(BusinessKey::parse("/id")->of(Message{.value = "payload=corrupt"}), std::nullopt);
  EXPECT_FALSE(BusinessKey::parse("id"));
}

}  // namespace
}  // namespace lazaret::format
