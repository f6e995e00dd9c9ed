#include "cases/direct.hpp"

#include <fmt/format.h>

#include "cases/intake.hpp"

namespace lazaret::cases {

Result<std::int64_t> file_directly(const Desk& desk, std::string_view action, std::vector<format::Envelope> envelopes,
                                   const std::string& business_key) {
  if (envelopes.empty()) return 0;
  const format::Origin& first = envelopes.front().origin;
  const format::Origin& last = envelopes.back().origin;
  Source source{.cluster = desk.cluster->id(), .topic = "direct:" + first.topic, .business_key = business_key};
  LAZARET_TRY(desk.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(source, remember_source(desk, source));
    return {};
  }));
  LAZARET_TRY(record_intent(
      desk, action, std::ssize(envelopes),
      fmt::format("group {} on {}, from partition {} offset {} to partition {} offset {}", envelopes.front().group,
                  first.topic, first.partition, first.offset, last.partition, last.offset)));
  LAZARET_ASSIGN(auto labeller, Labeller::of(source));
  LetterOpener opener(source, std::move(labeller));
  for (format::Envelope& envelope : envelopes) {
    const format::Origin origin = envelope.origin;
    opener.add(origin.partition, origin.offset, {.format = "lazaret", .envelope = std::move(envelope)});
  }
  Intake intake;
  LAZARET_TRY(store_batch(desk, source, opener.take(), intake));
  return intake.added + intake.reopened;
}

}  // namespace lazaret::cases
