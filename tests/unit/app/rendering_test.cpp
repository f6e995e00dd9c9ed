#include <gtest/gtest.h>

#include "app/text.hpp"
#include "app/value.hpp"
#include "cli/table.hpp"
#include "lazaret/verdict.hpp"

namespace lazaret::cli {

struct SampleRow {
  std::string key;
  std::int64_t log_offset = 0;
  std::optional<FailureClass> class_;
  std::string reason;
};

namespace {

TEST(Table, AlignsWideCharactersAndEscapesControls) {
  Table table;
  EXPECT_EQ(table.add(app::to_value(SampleRow{"订单", 7, FailureClass::data, "a\nb\x1b[2J\xff\xe2\x80\xa8"})), "");
  EXPECT_EQ(table.add(app::to_value(SampleRow{"abcde", 12, std::nullopt, ""})), "");
  EXPECT_EQ(table.flush(),
            "KEY    LOG-OFFSET  CLASS  REASON\n"
            "订单            7  data   a\\nb\\x1b[2J\\xff\\u2028\n"
            "abcde          12  -      -\n");
}

TEST(Table, PrintsALongListAsItGoes) {
  Table table({"log_offset"});
  std::size_t printed = 0;
  for (int i = 0; i < 5000; ++i) printed += table.add(app::to_value(SampleRow{.log_offset = i})).size();
  EXPECT_LT(table.flush().size(), printed / 100);
}

TEST(Table, DescribesAnObjectWithItsLongTextIndented) {
  EXPECT_EQ(describe(app::to_value(SampleRow{"k", 1, std::nullopt, "Boom\n\tat\x07 here\n"})),
            "key:         k\nlog offset:  1\nreason:\n  Boom\n    at\\x07 here\n");
}

TEST(Json, IsValidAndTerminalSafeForAnyBytes) {
  std::string json;
  app::append_json(json, app::to_value(SampleRow{"\"\\\xff\xc2\x9b中", -1, std::nullopt, "\n"}));
  EXPECT_EQ(json, R"({"key":"\"\\\ufffd\u009b中","log_offset":-1,"class":null,"reason":"\n"})");
}

TEST(Text, ClipsByColumnsAndQuotesForAShell) {
  EXPECT_EQ(app::clip("一二三四", 6), "一二…");
  EXPECT_EQ(app::clip("一二三", 6), "一二三");
  EXPECT_EQ(app::shell_word("it's $x"), R"('it'\''s $x')");
}

TEST(Text, RedactsPasswordsAndQueriesOfUrls) {
  EXPECT_EQ(app::redact_url("postgres://u:p@/?s@db:5432/x?password=p"), "postgres://u:[redacted]@db:5432/x?[redacted]");
  EXPECT_EQ(app::redact_url("http://localhost:8080/a"), "http://localhost:8080/a");
}

}  // namespace
}  // namespace lazaret::cli
