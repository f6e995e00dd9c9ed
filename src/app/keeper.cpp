#include "app/keeper.hpp"

#include <fmt/format.h>

#include "app/case_desk.hpp"
#include "app/quarantine_target.hpp"
#include "cases/direct.hpp"
#include "format/case_id.hpp"

namespace lazaret::app {

Result<> CaseKeeper::foresee(const std::string& quarantine_topic) {
  if (uses_store()) return {};
  const auto rights = cluster_->topic_rights(quarantine_topic);
  if (!rights)
    return rights.error().kind == Error::Kind::denied ? fall_back(std::unexpected(rights.error())) : Result<>{};
  if (rights->write) return {};
  return fall_back(fail(fmt::format("the Write right on topic {} is missing", quarantine_topic), Error::Kind::denied));
}

Result<> CaseKeeper::fall_back(Result<> outcome) {
  if (outcome) return outcome;
  if (where_ != Where::automatic || outcome.error().kind != Error::Kind::denied) {
    outcome.error().message += "\nTo save to the case store instead, add --save-to store";
    return outcome;
  }
  context_.log(LogLevel::info, "The case store takes the place of the quarantine topic: " + outcome.error().message);
  where_ = Where::store;
  return {};
}

Result<> CaseKeeper::keep(std::vector<format::Envelope> envelopes) {
  if (!uses_store()) LAZARET_TRY(fall_back(keep_in_topic(envelopes)));
  return uses_store() ? keep_in_store(std::move(envelopes)) : Result<>{};
}

/// A second copy would still be one case, so this looks only at the end of the topic, and only if it may.
void CaseKeeper::note_earlier_copies(const format::Envelope& first) {
  constexpr std::int64_t kLookedBack = 10'000;
  const broker::TopicPartition where{.topic = quarantine_->name, .partition = quarantine_->nth(first.origin.partition)};
  const auto ranges = cluster_->offsets({&where, 1});
  if (!ranges || !cluster_->topic_rights(where.topic).value_or(broker::Rights{}).read) return;
  const auto [begin, end] = ranges->front();
  const auto read = cluster_->read(where, {.begin = std::max(begin, end - kLookedBack), .end = end},
                                   [&](broker::StoredRecord&& record) {
                                     const auto envelope = format::unseal(std::move(record.message));
                                     if (envelope && envelope->origin.topic_id == first.origin.topic_id)
                                       earlier_.insert(format::case_id(envelope->group, envelope->origin));
                                     return true;
                                   });
  if (!read) earlier_.clear();
}

Result<> CaseKeeper::keep_in_topic(const std::vector<format::Envelope>& envelopes) {
  if (!quarantine_) {
    const format::Envelope& first = envelopes.front();
    LAZARET_ASSIGN(const auto source, cluster_->topic(first.origin.topic));
    LAZARET_ASSIGN(quarantine_, quarantine_target(context_, *cluster_, source, first.group,
                                                  context_.settings.text("quarantine-topic")));
    note_earlier_copies(first);
  }
  std::vector<broker::Outgoing> records;
  for (const format::Envelope& envelope : envelopes) {
    if (!earlier_.contains(format::case_id(envelope.group, envelope.origin)))
      records.push_back(quarantined_by(context_, *quarantine_, envelope));
  }
  if (!records.empty()) LAZARET_TRY(cluster_->write(records));
  added_ += std::ssize(records);
  return {};
}

Result<> CaseKeeper::keep_in_store(std::vector<format::Envelope> envelopes) {
  if (!desk_) {
    LAZARET_ASSIGN(desk_, open_desk(context_, cluster_));
  }
  for (format::Envelope& envelope : envelopes) sign(context_, envelope);
  LAZARET_ASSIGN(const auto added,
                 cases::file_directly(*desk_, action_, std::move(envelopes), context_.settings.text("business-key")));
  added_ += added;
  return {};
}

}  // namespace lazaret::app
