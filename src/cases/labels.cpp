#include "cases/labels.hpp"

#include <fmt/format.h>

#include <ranges>

#include "cases/pages.hpp"
#include "format/bytes.hpp"
#include "format/case_id.hpp"
#include "format/fingerprint.hpp"
#include "format/words.hpp"

namespace lazaret::cases {
namespace {

constexpr std::string_view kUsualProducerHeaders = "producer,x-producer,ce_source";
constexpr std::string_view kUsualVersionHeaders = "producer-version,x-producer-version,version,schema-version";
constexpr std::size_t kLongestLabel = 200;

std::vector<std::string> header_names(std::string_view given, std::string_view usual) {
  return format::split(given.empty() ? usual : given, ',') | std::ranges::to<std::vector<std::string>>();
}

std::string label_from(const Message& message, const std::vector<std::string>& names) {
  for (const auto& wanted : names) {
    for (const Header& header : message.headers | std::views::reverse) {
      if (header.name != wanted || !header.value) continue;
      std::string label = header.value->substr(0, kLongestLabel);
      format::make_text(label);
      return label;
    }
  }
  return {};
}

}  // namespace

Result<Labeller> Labeller::of(const Source& source) {
  Labeller labeller;
  LAZARET_ASSIGN(labeller.business_key_, format::BusinessKey::parse(source.business_key));
  labeller.producer_headers_ = header_names(source.producer_header, kUsualProducerHeaders);
  labeller.version_headers_ = header_names(source.version_header, kUsualVersionHeaders);
  return labeller;
}

void Labeller::label(Case& head, const Message& message) const {
  head.business_key = business_key_.of(message);
  head.business_hash = key_hash(head.business_key);
  head.producer = label_from(message, producer_headers_);
  head.version = label_from(message, version_headers_);
}

Result<> save_labels(const Desk& desk, std::span<const FullCase> page) {
  LAZARET_TRY(sql::run_each(desk.db(),
                            "UPDATE cases SET business_key = $2, business_hash = $3, producer = $4, version = $5 WHERE "
                            "seq = $1 AND revision = $6 AND state <> 'purged'",
                            page, [](const FullCase& item) {
                              const Case& head = item.head;
                              return sql::Params{head.seq,      head.business_key, head.business_hash,
                                                 head.producer, head.version,      head.revision};
                            }));
  return {};
}

Result<> change_rules(const Desk& desk, const Source& source) {
  LAZARET_ASSIGN(const auto labeller, Labeller::of(source));
  const Selection selection{.condition = fmt::format("c.source = {} AND c.state <> 'purged'", source.id)};
  LAZARET_ASSIGN(const auto total, count_cases(desk, selection));
  if (total > 0) {
    LAZARET_TRY(
        record_intent(desk, "relabel", total,
                      fmt::format("{}: business key '{}', producer header '{}', version header '{}'", source.topic,
                                  source.business_key, source.producer_header, source.version_header)));
  }
  std::uint64_t done = 0;
  LAZARET_TRY(each_page(desk, selection, {}, [&](std::vector<FullCase>& page) {
    for (FullCase& item : page) labeller.label(item.head, item.message());
    desk.progress("labelling", done += page.size(), total);
    return desk.db().exclusively([&] { return save_labels(desk, page); });
  }));
  LAZARET_TRY(
      desk.db().run("UPDATE sources SET business_key = $2, producer_header = $3, version_header = $4 WHERE id = $1",
                    {source.id, source.business_key, source.producer_header, source.version_header}));
  return {};
}

const std::string& CauseBook::cause_of(const Case& head) {
  auto pattern = format::reason_pattern(head.reason);
  const auto [found, is_new] = causes_.try_emplace(
      fmt::format("{}\n{}\n{}\n{}", format::kFingerprintVersion, head.error_class, head.error_type, pattern));
  if (is_new) {
    constexpr std::size_t kCauseIdLength = 12;
    found->second = {.id = format::short_digest(found->first).substr(0, kCauseIdLength),
                     .fingerprint = format::kFingerprintVersion,
                     .error_class = head.error_class,
                     .error_type = head.error_type,
                     .pattern = std::move(pattern)};
  }
  return found->second.id;
}

std::vector<Cause> CauseBook::take() {
  auto taken = std::exchange(causes_, {});
  return taken | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

Result<> save_causes(const Desk& desk, std::span<const Cause> causes) {
  LAZARET_TRY(desk.db().run_many(sql::insert_into<Cause>("causes") + " ON CONFLICT DO NOTHING", causes.size(),
                                 [&](std::size_t i, sql::Params& params) { sql::append_params(causes[i], params); }));
  return {};
}

}  // namespace lazaret::cases
