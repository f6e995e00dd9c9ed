#include <gmock/gmock.h>

#include <random>

#include "../../support/mutate.hpp"
#include "format/business_key.hpp"
#include "format/bytes.hpp"
#include "format/case_id.hpp"
#include "format/csv.hpp"
#include "format/dead_letter.hpp"
#include "format/dead_letter_layouts.hpp"
#include "format/fields.hpp"
#include "format/fingerprint.hpp"
#include "format/json_edit.hpp"
#include "format/json_spans.hpp"
#include "format/json_view.hpp"
#include "format/mask.hpp"
#include "format/words.hpp"

namespace lazaret::format {
namespace {

using testing::ElementsAre;

std::vector<std::string> column_of(std::string_view text, std::string_view column) {
  std::vector<std::string> cells;
  const auto read = read_csv_column(text, column, [&](std::string_view cell) { cells.emplace_back(cell); });
  return read ? cells : std::vector{read.error().message};
}

TEST(Fingerprint, MasksWhatDiffersFromRecordToRecord) {
  EXPECT_EQ(reason_pattern("order A-17 of jo@example.org failed at 2026-03-01T08:00:00Z: -3.5 < 0\n\tat x"),
            "order # of # failed at #: # < #");
  EXPECT_EQ(reason_pattern("no user 3f2504e0-4f89-11d3-9a0c-0305e82c3301."), "no user #.");
  EXPECT_EQ(reason_pattern(R"(can't read "abc" for field "amount" (Loan["fine"]))"),
            R"(can't read "*" for field "amount" (Loan["fine"]))");
  EXPECT_EQ(reason_pattern("/items/3/isbn: 会员42不存在"), "/items/#/isbn: 会员#不存在");
}

TEST(CaseId, NeverChanges) {
  // The value of Python's uuid5 for "orders/1/2/3/billing" in the nil namespace, five bits of each byte.
  EXPECT_EQ(case_id("billing", {.topic = "orders", .partition = 1, .offset = 2, .timestamp = from_epoch_ms(3)}),
            "ssfbd0x1p95tt3yr");
}

TEST(Csv, ReadsAColumnAsSpreadsheetsSaveIt) {
  for (const char* text :
       {"id,Order ID\n1,A-1\n2,\"A,2\"\n", "\xEF\xBB\xBFOrder ID;n\r\n A-1 ;1\r\n;\r\n\r\nA,2;2",
        "Paid orders\r\rn\torder id\r\"two\rlines\"\tA-1\r2\tA,2\r", "sep=|\nn|ORDER ID\n5\" disk|A-1\n|A,2\n"}) {
    EXPECT_THAT(column_of(text, "Order ID"), ElementsAre("A-1", "A,2")) << text;
  }
  EXPECT_THAT(column_of("A-1\r\n\r\n\"A \"\"2\"\"\"\r\nA,3", ""), ElementsAre("A-1", "A \"2\"", "A,3"));
}

TEST(Csv, SaysWhyItCannotRead) {
  EXPECT_THAT(column_of("a,b\n1,2\n", "c"), ElementsAre(testing::HasSubstr("column called c")));
  EXPECT_THAT(column_of("a\n1\n\"2\n3\n", "a"), ElementsAre(testing::HasSubstr("line 3")));
  EXPECT_THAT(column_of(std::string("\xFF\xFE"
                                    "a\0",
                                    4),
                        "a"),
              ElementsAre(testing::HasSubstr("UTF-8")));
}

class Mutator {
 public:
  std::string operator()(std::string text) {
    return test_support::mutated(std::move(text), "\"'\\{}[],:;\n\t 0-", random_);
  }

  std::size_t pick(std::size_t below) { return random_() % below; }

 private:
  std::mt19937 random_{20'260'301};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

TEST(Fuzz, EditsAndViewsKeepJsonValid) {
  Mutator mutate;
  const auto mask = Mask::parse(std::vector<std::string>{"b", "/c/*"}).value();
  const auto key = BusinessKey::parse("/a/b/1,/d").value();
  const std::array edits{*JsonEdit::set("/a/b/-=1"), *JsonEdit::set("/z/y=[]"), *JsonEdit::remove("/c/0"),
                         *JsonEdit::remove("/d")};
  int valid = 0;
  for (int round = 0; round < 40'000; ++round) {
    const std::string text = mutate(R"({"a": {"b": [1, 2.50, "x"]}, "c": [{}, [null]], "d": "é\n" })");
    EXPECT_LE(key.of(Message{.value = text}).value_or("").size(), 2 * text.size());
    if (!check_json(text)) continue;
    ++valid;
    std::string changed = text;
    const bool applied = edits.at(mutate.pick(edits.size())).apply(changed).has_value();
    ASSERT_TRUE(applied || changed == text) << text;
    ASSERT_TRUE(check_json(changed) && check_json(mask.apply(text)) && check_json(json_pretty(text))) << text;
    ASSERT_LE(json_diff(text, changed).size(), 3U) << text;
  }
  EXPECT_GT(valid, 1000);
}

TEST(Fuzz, AnyBytesBecomeText) {
  Mutator mutate;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = mutate("id;\"名\"\n'A-1';\"x\"\"y\"\n");
    EXPECT_LE(column_of(text, "id").size(), text.size() + 1);
    make_text(text);
    ASSERT_TRUE(is_text(text) && is_text(reason_pattern(text))) << text;
  }
}

TEST(Fuzz, ADeadLetterKeepsItsContentWhateverItsHeadersHold) {
  Mutator mutate;
  const Message content{.key = "k", .value = "v", .headers = {{"mine", "1"}}};
  for (int round = 0; round < 5000; ++round) {
    Message stored = content;
    const Layout& layout = layouts()[mutate.pick(layouts().size())];
    for (const auto names :
         {layout.topic, layout.partition, layout.offset, layout.timestamp, layout.attempts, layout.failed_at}) {
      for (const auto header : split(names, ' '))
        stored.headers.push_back({std::string(header), mutate("9223372036854775807").substr(0, mutate.pick(22))});
    }
    const DeadLetter letter = read_dead_letter(stored, "dlt", {});
    ASSERT_EQ(letter.format, layout.format);
    ASSERT_EQ(letter.envelope.message, content);
    ASSERT_GE(std::min<std::int64_t>(letter.envelope.origin.partition, letter.envelope.origin.offset), -1);
  }
}

}  // namespace
}  // namespace lazaret::format
