#include "cases/outcomes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lazaret::cases {
namespace {

struct ReceiptPosition {
  std::string plan;
  std::string topic;
  std::int32_t part = 0;
  std::int64_t next_offset = 0;
};

Result<> update_for_plan(const Desk& desk, const std::string& statement, const std::string& plan,
                         std::span<const std::int64_t> seqs) {
  LAZARET_TRY(sql::run_each(desk.db(), statement, seqs, [&](std::int64_t seq) { return sql::Params{seq, plan}; }));
  return {};
}

Result<> read_partition_receipts(const Desk& desk, const ReceiptPosition& position, broker::OffsetRange range) {
  range.begin = std::max(range.begin, position.next_offset);
  if (range.begin >= range.end) return {};
  const auto prefix = position.plan + ".";
  std::vector<std::int64_t> handled;
  std::vector<std::int64_t> failed;
  LAZARET_TRY(desk.cluster->read({position.topic, position.part}, range, [&](broker::StoredRecord&& record) {
    const auto receipt = desk.routing->receipt(std::move(record.message));
    if (!receipt || !receipt->ticket.starts_with(prefix)) return true;
    if (const auto seq = format::number_from<std::int64_t>(std::string_view(receipt->ticket).substr(prefix.size()))) {
      (receipt->handled ? handled : failed).push_back(*seq);
    }
    return true;
  }));
  return desk.db().exclusively([&]() -> Result<> {
    // Whoever moves the position applies the receipts, so that an old failure cannot reopen a case a second time.
    LAZARET_ASSIGN(const auto moved,
                   desk.db().run("UPDATE receipt_positions SET next_offset = $5 WHERE plan = $1 AND topic = $2 AND "
                                 "part = $3 AND next_offset = $4",
                                 {position.plan, position.topic, position.part, position.next_offset, range.end}));
    if (moved == 0) return {};
    LAZARET_TRY(mark_handled(desk, position.plan, handled));
    return mark_failed(desk, position.plan, failed);
  });
}

Result<> read_topic_receipts(const Desk& desk, std::span<const ReceiptPosition> all) {
  const auto topic = desk.cluster->topic(all.front().topic);
  if (!topic && topic.error().kind == Error::Kind::not_found) return {};
  if (!topic) return std::unexpected(topic.error());
  std::vector<ReceiptPosition> positions;
  std::ranges::copy_if(all, std::back_inserter(positions),
                       [&](const auto& position) { return topic->has(position.part); });
  std::vector<broker::TopicPartition> partitions;
  partitions.reserve(positions.size());
  for (const auto& position : positions) partitions.push_back({position.topic, position.part});
  LAZARET_ASSIGN(const auto ranges, desk.cluster->offsets(partitions));
  for (std::size_t i = 0; i < positions.size(); ++i)
    LAZARET_TRY(read_partition_receipts(desk, positions[i], ranges[i]));
  return {};
}

}  // namespace

std::string ticket_for(const std::string& plan, std::int64_t seq) { return fmt::format("{}.{}", plan, seq); }

Result<> mark_handled(const Desk& desk, const std::string& plan, std::span<const std::int64_t> seqs) {
  LAZARET_TRY(update_for_plan(
      desk, "UPDATE deliveries SET outcome = 'handled' WHERE case_seq = $1 AND plan = $2 AND outcome <> 'failed'", plan,
      seqs));
  // Not only from `sent`: a write that was reported as failed may have been stored.
  return update_for_plan(desk,
                         "UPDATE cases SET state = 'handled' WHERE seq = $1 AND plan = $2 AND state IN ('open', "
                         "'fixed', 'sent') AND EXISTS "
                         "(SELECT 1 FROM deliveries d WHERE d.case_seq = $1 AND d.plan = $2 AND d.outcome = 'handled' "
                         "AND d.revision = cases.revision)",
                         plan, seqs);
}

Result<> mark_failed(const Desk& desk, const std::string& plan, std::span<const std::int64_t> seqs) {
  LAZARET_TRY(
      update_for_plan(desk, "UPDATE deliveries SET outcome = 'failed' WHERE case_seq = $1 AND plan = $2", plan, seqs));
  return update_for_plan(
      desk, "UPDATE cases SET state = 'open' WHERE seq = $1 AND plan = $2 AND state IN ('sent', 'handled', 'closed')",
      plan, seqs);
}

Result<> expect_receipts(const Desk& desk, const std::string& plan, const broker::TopicInfo& topic) {
  LAZARET_ASSIGN(const auto ranges, desk.cluster->offsets(broker::partitions_of(topic)));
  return desk.db().exclusively([&]() -> Result<> {
    for (std::int32_t i = 0; i < topic.partitions; ++i) {
      const ReceiptPosition position{
          .plan = plan, .topic = topic.name, .part = topic.nth(i), .next_offset = ranges[i].end};
      LAZARET_TRY(sql::insert(desk.db(), "receipt_positions", position, " ON CONFLICT DO NOTHING"));
    }
    return {};
  });
}

Result<> read_receipts(const Desk& desk) {
  LAZARET_ASSIGN(const auto all, sql::select<ReceiptPosition>(
                                     desk.db(),
                                     "receipt_positions WHERE plan IN (SELECT id FROM plans p WHERE cluster = $1 AND "
                                     "(state = 'stopped' OR EXISTS (SELECT 1 FROM deliveries d "
                                     "WHERE d.plan = p.id AND d.outcome IN ('sending', 'sent')))) ORDER BY topic",
                                     {desk.cluster->id()}));
  for (auto first = all.begin(); first != all.end();) {
    const auto last =
        std::find_if(first, all.end(), [&](const auto& position) { return position.topic != first->topic; });
    auto read = read_topic_receipts(desk, {first, last});
    if (!read && read.error().kind != Error::Kind::denied) return read;
    if (!read) desk.log(LogLevel::warning, "cannot tell which redriven cases were handled: " + read.error().message);
    first = last;
  }
  return {};
}

Result<bool> has_outcome(const Desk& desk, const std::string& plan, Outcome outcome) {
  LAZARET_ASSIGN(
      const auto found,
      desk.db().integer("SELECT 1 FROM deliveries WHERE plan = $1 AND outcome = $2 LIMIT 1", {plan, name(outcome)}));
  return found > 0;
}

}  // namespace lazaret::cases
