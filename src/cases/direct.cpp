#include "cases/direct.hpp"

#include <fmt/format.h>

#include "cases/intake.hpp"

namespace lazaret::cases {
namespace {

/// Their place in a dead-letter topic is their origin's, or else not known.
Result<Intake> file_envelopes(const Desk& desk, const Source& source, std::vector<format::Envelope> envelopes) {
  LAZARET_ASSIGN(auto labeller, Labeller::of(source));
  LetterOpener opener(source, std::move(labeller));
  const bool direct = is_direct(source.topic);
  for (format::Envelope& envelope : envelopes) {
    const auto [partition, offset] =
        direct ? std::pair(envelope.origin.partition, envelope.origin.offset) : std::pair(-1, std::int64_t{-1});
    opener.add(partition, offset, {.format = "lazaret", .envelope = std::move(envelope)});
  }
  Intake intake;
  LAZARET_TRY(store_batch(desk, source, opener.take(), intake));
  return intake;
}

Result<Source> known_source(const Desk& desk, Source source) {
  LAZARET_ASSIGN(auto known, sql::select<Source>(desk.db(), "sources WHERE cluster = $1 AND topic = $2",
                                                 {source.cluster, source.topic}));
  if (!known.empty()) return std::move(known.front());
  LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(source, remember_source(desk, source));
    return {};
  }));
  return source;
}

}  // namespace

Result<std::int64_t> file_directly(const Desk& desk, std::string_view action, std::vector<format::Envelope> envelopes,
                                   const std::string& business_key) {
  if (envelopes.empty()) return 0;
  const format::Origin& first = envelopes.front().origin;
  const format::Origin& last = envelopes.back().origin;
  LAZARET_ASSIGN(const auto source, known_source(desk, {.cluster = desk.cluster->id(),
                                                        .topic = "direct:" + first.topic,
                                                        .business_key = business_key}));
  const auto place = [&](const format::Origin& origin) {
    return fmt::format("partition {} offset {}",
                       broker::spelled(origin.partition, desk.cluster->queue_name(origin.partition)), origin.offset);
  };
  LAZARET_TRY(record_intent(
      desk, action, std::ssize(envelopes),
      fmt::format("group {} on {}, from {} to {}", envelopes.front().group, first.topic, place(first), place(last))));
  LAZARET_ASSIGN(const auto intake, file_envelopes(desk, source, std::move(envelopes)));
  return intake.added + intake.reopened;
}

Result<> file_quarantined(const Desk& desk, const std::string& topic, std::vector<format::Envelope> envelopes) {
  LAZARET_ASSIGN(const auto source, known_source(desk, {.cluster = desk.cluster->id(), .topic = topic}));
  for (format::Envelope& envelope : envelopes) format::cap_diagnostics(envelope.history.failure);
  LAZARET_TRY(file_envelopes(desk, source, std::move(envelopes)));
  return {};
}

}  // namespace lazaret::cases
