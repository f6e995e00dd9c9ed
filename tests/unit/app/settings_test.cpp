#include "app/settings.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "../../support/mutate.hpp"
#include "../../support/scratch_file.hpp"
#include "app/units.hpp"
#include "cli/flags.hpp"

namespace lazaret::app {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Catalog sample_catalog() {
  Catalog catalog{{"go",
                   {{.name = "id", .value = "ID", .positional = true},
                    {.name = "to", .excludes = "exec"},
                    {.name = "exec"},
                    {.name = "max-age", .type = Type::duration, .fallback = "24h"},
                    {.name = "delays", .type = Type::duration, .repeat = Repeat::commas},
                    {.name = "workers", .type = Type::count},
                    {.name = "start", .type = Type::choice, .value = "earliest|latest"},
                    {.name = "ca-file", .type = Type::path, .needs = "to"}}},
                  {"look", {{.name = "since", .type = Type::time}}}};
  for (auto& [name, options] : catalog) {
    options.append_range(change_options());
    options.append_range(common_options());
  }
  return catalog;
}

Result<Settings> load_go(std::vector<std::string> words, const std::vector<std::string_view>& variables = {},
                         std::string_view toml = "") {
  const test_support::ScratchFile file(toml);
  words.insert(words.begin(), {"--config", file.path()});
  const auto catalog = sample_catalog();
  return cli::parse_flags(catalog.at("go"), words)
      .and_then([&](const Layer& flags) { return load_settings(flags, variables, catalog, "go"); })
      .and_then([](const Settings& settings) { return settings.check().transform([&] { return settings; }); });
}

std::string refusal(const Result<Settings>& settings) {
  return settings || settings.error().kind != Error::Kind::usage ? "" : settings.error().message;
}

TEST(Settings, FlagBeatsVariableBeatsSectionBeatsTopLevelBeatsDefault) {
  EXPECT_EQ(load_go({"--max-age", "1s"}, {"LAZARET_MAX_AGE=2s"}, "max-age = '4s'")->duration("max-age"), 1s);
  EXPECT_EQ(load_go({}, {"LAZARET_MAX_AGE=2s"}, "max-age = '4s'")->duration("max-age"), 2s);
  EXPECT_EQ(load_go({}, {"LAZARET_MAX_AGE="}, "max-age = '4s'\n[go]\nmax_age = '3s'")->duration("max-age"), 3s);
  EXPECT_EQ(load_go({}, {}, "max-age = '4s'\nsince = '1h'\n[look]\nsince = 2026-01-01")->duration("max-age"), 4s);
  EXPECT_EQ(load_go({})->duration("max-age"), 24h);
}

TEST(Settings, ListsMayBeRepeatedFlagsCommasOrArrays) {
  EXPECT_THAT(load_go({"--delays", "1s, 2s", "--delays=3s"})->list("delays"), ElementsAre("1s", "2s", "3s"));
  EXPECT_THAT(load_go({}, {}, "delays = ['1s', '2s,3s']")->list("delays"), ElementsAre("1s", "2s", "3s"));
}

TEST(Settings, ValuesArriveUntouched) {
  for (const std::string value : {"[[]]", "[[11]]", "[a,b]", "-5", "a=", " x ", "'q'", ""}) {
    EXPECT_EQ(load_go({"--to", value})->text("to"), value);
    EXPECT_EQ(load_go({"--to=" + value, "7"})->text("to"), value);
  }
  EXPECT_EQ(load_go({"--", "-7"})->text("id"), "-7");
}

TEST(Settings, ClientPropertiesFollowTheSameOrder) {
  const auto settings =
      load_go({"-X", "a.b=1=1"}, {"LAZARET_X_A_B=2", "LAZARET_X_A_C=2"}, "[kafka]\na.b = 3\na.c = 3\n'a.d' = true");
  std::vector<std::string> values;
  for (const auto& [name, given] : settings->properties()) values.push_back(name + "=" + given.values.front());
  EXPECT_THAT(values, ElementsAre("a.b=1=1", "a.c=2", "a.d=true"));
}

TEST(Settings, APathInTheFileIsRelativeToIt) {
  const auto settings = load_go({}, {}, "to = 'x'\nca-file = 'ca.pem'\nstore = 'postgres://db/cases'");
  EXPECT_EQ(settings->text("ca-file"), std::filesystem::temp_directory_path() / "ca.pem");
  EXPECT_EQ(settings->text("store"), "postgres://db/cases");
}

TEST(Settings, ErrorsNameTheSettingAndItsPlace) {
  EXPECT_THAT(refusal(load_go({"--max-ag=hunter2"})),
              AllOf(HasSubstr("Did you mean --max-age?"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(refusal(load_go({}, {"LAZARET_WORKER=2"})), HasSubstr("LAZARET_WORKER is not a known setting"));
  EXPECT_THAT(refusal(load_go({}, {}, "\nworker = 2")),
              ::testing::ContainsRegex("worker at .*:2 is not a known setting"));
  EXPECT_THAT(refusal(load_go({}, {}, "[look]\nworkers = 2")), HasSubstr("is not a known setting"));
  EXPECT_THAT(refusal(load_go({}, {}, "[goo]")), HasSubstr("Did you mean go?"));
  EXPECT_THAT(refusal(load_go({"--to", "a"}, {"LAZARET_EXEC=b"})), HasSubstr("--to contradicts LAZARET_EXEC"));
  EXPECT_THAT(refusal(load_go({"--to", "a", "--to", "b"})), HasSubstr("--to takes one value"));
  EXPECT_THAT(refusal(load_go({}, {}, "max-age = '1h'\nmax_age = '2h'")), HasSubstr("repeats max-age"));
  EXPECT_THAT(refusal(load_go({}, {}, "max-age = 30")), HasSubstr("is '30', but takes a duration with its unit"));
  EXPECT_THAT(refusal(load_go({"--workers", "0"})), HasSubstr("1 or more"));
  EXPECT_THAT(refusal(load_go({"--start", "first"})), HasSubstr("one of earliest|latest"));
  EXPECT_THAT(refusal(load_go({"--ca-file", "x"})), HasSubstr("--ca-file needs --to"));
  EXPECT_THAT(refusal(load_go({"a", "b"})), HasSubstr("belong to no option"));
  EXPECT_THAT(refusal(load_go({}, {}, "to = true-hunter2")), AllOf(HasSubstr(":1:"), Not(HasSubstr("hunter2"))));
}

TEST(Settings, KubernetesServiceVariablesAreNotSettings) {
  EXPECT_TRUE(load_go({}, {"LAZARET_PORT=tcp://x", "LAZARET_SERVICE_HOST=x", "LAZARET_PORT_80_TCP_ADDR=x"}));
}

TEST(Settings, OnlyAFlagWithAReasonExecutes) {
  EXPECT_TRUE(load_go({"--execute", "--reason", "why"})->has("execute"));
  EXPECT_FALSE(load_go({"--execute=false"})->has("execute"));
  EXPECT_THAT(refusal(load_go({"--execute"})), HasSubstr("--execute needs --reason"));
  EXPECT_THAT(refusal(load_go({"--execute", "--reason", " "})), HasSubstr("--execute needs --reason"));
  EXPECT_THAT(refusal(load_go({}, {"LAZARET_EXECUTE=true"})), HasSubstr("only be given on the command line"));
  EXPECT_THAT(refusal(load_go({}, {}, "execute = true")), HasSubstr("only be given on the command line"));
}

TEST(Units, ReadsWhatPeopleWrite) {
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("1.5 S"), 1500ms);
  EXPECT_EQ(parse_size("64MiB"), 64U << 20U);
  EXPECT_EQ(parse_size("2 kb"), 2000U);
  const Time noon = std::chrono::sys_days(std::chrono::year(2026) / 3 / 1) + 12h;
  for (const auto* text : {"2026-03-01T12:00Z", "2026-03-01 20:00:00.000+08:00", "1772366400000", "2h"}) {
    EXPECT_EQ(parse_time(text, noon + 2h), noon) << text;
  }
  EXPECT_EQ(parse_time("2026-03-01", {}), noon - 12h);
  EXPECT_EQ(format_time(noon + 5ms, true), "2026-03-01T12:00:00.005Z");
  EXPECT_EQ(format_duration(25h + 59s), "1d1h");
}

TEST(Units, RefusesWhatItWouldHaveToGuess) {
  for (const auto* text : {"", "30", "-1s", "1x", "s", "1..2s", "1e3s", "99999999999d"})
    EXPECT_FALSE(parse_duration(text)) << text;
  for (const auto* text : {"", "-1", "1TBx", "1MiB2"}) EXPECT_FALSE(parse_size(text)) << text;
  for (const auto* text : {"2026-03-01T12:00", "2026-02-30", "01/02/2026", "1772366400", "26-03-01"})
    EXPECT_FALSE(parse_time(text, {})) << text;
}

TEST(Units, DamagedTextIsRefusedOrSurvivesARoundTrip) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const Time present = now();
  for (int i = 0; i < 5000; ++i) {
    const auto text =
        test_support::mutated(i % 2 == 0 ? "2026-03-01T20:00:00.25+08:00" : "1h30.5m", "09.:-TZdms ", random);
    const auto time = parse_time(text, present);
    if (!time || *time < Time{}) continue;
    ASSERT_EQ(parse_time(format_time(*time, true), present), std::chrono::floor<std::chrono::milliseconds>(*time))
        << text;
  }
}

}  // namespace
}  // namespace lazaret::app
