#include "kafka/log/marks.hpp"

#include <fmt/format.h>

#include <ranges>

#include "format/fields.hpp"

namespace lazaret::kafka {
namespace {

constexpr std::string_view kMarksName = "lz";
constexpr int kMarksVersion = 1;

std::optional<Tally> tally_from(std::string_view text) {
  const auto colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto id = format::number_from<RecordId>(text.substr(0, colon));
  const auto deaths = format::number_from<std::uint32_t>(text.substr(colon + 1));
  if (!id || !deaths) return std::nullopt;
  return Tally{.id = *id, .deaths = *deaths};
}

/// Returns whether the value was good. Unknown names are for later builds, and are passed over.
bool read_mark(Marks& marks, char name, std::string_view value) {
  const auto number = format::number_from<std::int64_t>(value);
  const auto tally = tally_from(value);
  const bool is_offset = number && *number >= 0;
  switch (name) {
    case 't': marks.topic_id = value; return true;
    case 'r': marks.replay_from = number.value_or(0); return is_offset;
    case 'h': marks.horizon = number; return is_offset;
    case 'n': marks.narrow_until = number.value_or(0); return is_offset;
    case 's': marks.suspects.push_back(number.value_or(0)); return number.has_value();
    case 'd': marks.tallies.push_back(tally.value_or(Tally{})); return tally.has_value();
    case 'a': marks.alone = tally; return tally.has_value();
    case 'b': marks.halt = value; return true;
    default: return true;
  }
}

}  // namespace

std::string to_metadata(const Marks& marks) {
  std::string text = fmt::format("{}{} t={} r={}", kMarksName, kMarksVersion, marks.topic_id, marks.replay_from);
  const auto out = std::back_inserter(text);
  if (marks.horizon) fmt::format_to(out, " h={}", *marks.horizon);
  if (marks.narrow_until > 0) fmt::format_to(out, " n={}", marks.narrow_until);
  for (const RecordId id : marks.suspects) fmt::format_to(out, " s={}", id);
  for (const Tally& tally : marks.tallies) fmt::format_to(out, " d={}:{}", tally.id, tally.deaths);
  if (marks.alone) fmt::format_to(out, " a={}:{}", marks.alone->id, marks.alone->deaths);
  if (!marks.halt.empty()) fmt::format_to(out, " b={}", marks.halt);
  return text;
}

Result<Marks> marks_from(std::string_view metadata) {
  Marks marks;
  const auto space = metadata.find(" t=");
  if (!metadata.starts_with(kMarksName) || space == std::string_view::npos) return marks;
  const auto version = format::number_from<int>(metadata.substr(kMarksName.size(), space - kMarksName.size()));
  if (!version) return marks;
  if (*version != kMarksVersion) {
    return fail(fmt::format("its commit metadata has version {}, and this build reads version {}; upgrade Lazaret",
                            *version, kMarksVersion));
  }
  for (const auto part : std::views::split(metadata.substr(space + 1), ' ')) {
    const std::string_view word(part.begin(), part.end());
    if (word.size() < 2 || word[1] != '=' || !read_mark(marks, word[0], word.substr(2))) {
      return fail(
          fmt::format("its commit metadata is damaged at {:?}; commit the same offset again with "
                      "kafka-consumer-groups.sh --reset-offsets --to-current",
                      word));
    }
  }
  return marks;
}

}  // namespace lazaret::kafka
