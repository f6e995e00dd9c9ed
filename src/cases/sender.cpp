#include "cases/sender.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cases/outcomes.hpp"
#include "cases/pages.hpp"
#include "format/case_id.hpp"

namespace lazaret::cases {
namespace {

/// A record that an earlier redrive marked loses those marks. Otherwise headers of the same names are the source's own.
void mark_as_redriven(Message& message, const FullCase& item, const Desk& desk, const std::string& plan,
                      const std::string& topic) {
  const bool fixed = item.head.revision > 0;
  const auto marks = std::to_array<std::pair<std::string_view, std::string>>({
      {format::kPlanHeader, plan},
      {format::kFixedByHeader, fixed ? item.latest.person : desk.person},
      {format::kFixReasonHeader, fixed ? item.latest.reason : desk.reason},
      {format::kCaseHeader, item.head.id},
      {format::kCaseTopicHeader, topic},
      {format::kRevisionHeader, std::to_string(item.head.revision)},
  });
  auto& headers = message.headers;
  const bool marked = format::Fields(headers).find(format::kCaseHeader) != nullptr;
  for (const auto& [header_name, value] : marks) {
    if (const Header* old = marked ? format::Fields(headers).find(header_name) : nullptr)
      headers.erase(headers.begin() + (old - headers.data()));
    headers.push_back({.name = std::string(header_name), .value = value});
  }
}

}  // namespace

Result<> Sender::prepare(std::span<const Route> routes) {
  for (const Route& route : routes) {
    LAZARET_ASSIGN(auto topic, desk_.cluster->topic(route.destination));
    if (route.group_only != 0) LAZARET_TRY(expect_receipts(desk_, plan_.id, topic));
    legs_.emplace_back(route, std::move(topic));
  }
  return {};
}

Result<Sender::Sent> Sender::send(std::int64_t at_most) {
  Sent sent;
  std::vector<broker::Outgoing> records;
  std::vector<std::int64_t> seqs;
  LAZARET_TRY(desk_.db().exclusively([&]() -> Result<> {
    LAZARET_ASSIGN(const auto running,
                   desk_.db().integer("SELECT count(*) FROM plans WHERE id = $1 AND state = 'running'", {plan_.id}));
    sent.halted = running == 0;
    if (sent.halted) return {};
    LAZARET_ASSIGN(const auto taken, take(at_most, sent));
    for (const FullCase& item : taken) {
      LAZARET_ASSIGN(records.emplace_back(), address(item));
    }
    seqs = seqs_of(taken);
    return link_audit(desk_, entry_, seqs);
  }));
  if (records.empty()) return sent;
  LAZARET_TRY(desk_.cluster->write(records));
  LAZARET_TRY(desk_.db().exclusively([&] { return set_outcome(seqs, Outcome::sending, Outcome::sent); }));
  sent.written = std::ssize(records);
  return sent;
}

/// A case is taken only if it is still as the dry run showed it, so of two plans that hold it only one sends it.
Result<std::vector<FullCase>> Sender::take(std::int64_t at_most, Sent& sent) {
  const std::string next =
      "deliveries d WHERE plan = $1 AND outcome = 'pending' AND place > $2 ORDER BY place LIMIT $3";
  LAZARET_ASSIGN(const auto fitting,
                 page_of(desk_, fmt::format("SELECT case_seq, {} FROM {}", size_of_case("d.case_seq"), next),
                         {plan_.id, last_place_, at_most}));
  LAZARET_ASSIGN(const auto deliveries,
                 sql::select<Delivery>(desk_.db(), next, {plan_.id, last_place_, std::ssize(fitting)}));
  LAZARET_ASSIGN(const auto took, sql::run_each(desk_.db(),
                                                "UPDATE cases SET state = 'sent', plan = $2 WHERE seq = $1 AND "
                                                "revision = $3 AND state = $4 AND plan IN ($2, $5)",
                                                deliveries, [](const Delivery& each) {
                                                  return sql::Params{each.case_seq, each.plan, each.revision,
                                                                     name(each.prior_state), each.prior_plan};
                                                }));
  std::vector<std::int64_t> taken;
  std::vector<std::int64_t> skipped;
  for (std::size_t i = 0; i < deliveries.size(); ++i) (took[i] ? taken : skipped).push_back(deliveries[i].case_seq);
  LAZARET_TRY(set_outcome(taken, Outcome::pending, Outcome::sending));
  LAZARET_TRY(set_outcome(skipped, Outcome::pending, Outcome::skipped));
  sent.skipped = std::ssize(skipped);
  if (!deliveries.empty()) last_place_ = deliveries.back().place;

  LAZARET_ASSIGN(auto by_number, load_cases(desk_, taken));
  std::vector<FullCase> in_order;
  in_order.reserve(taken.size());
  for (const std::int64_t seq : taken) {
    in_order.push_back(
        std::move(*std::ranges::lower_bound(by_number, seq, {}, [](const FullCase& item) { return item.head.seq; })));
  }
  return in_order;
}

Result<> Sender::set_outcome(std::span<const std::int64_t> seqs, Outcome from, Outcome to) const {
  // The concatenation keeps a planner from searching the index of outcomes, in which one value has every row.
  LAZARET_TRY(sql::run_each(
      desk_.db(), "UPDATE deliveries SET outcome = $4 WHERE case_seq = $1 AND plan = $2 AND outcome || '' = $3", seqs,
      [&](std::int64_t seq) { return sql::Params{seq, plan_.id, name(from), name(to)}; }));
  return {};
}

Result<broker::Outgoing> Sender::address(const FullCase& item) {
  const Case& head = item.head;
  const auto leg = std::ranges::find_if(legs_, [&](const auto& each) { return each.first.takes(head); });
  if (leg == legs_.end())
    return fail(fmt::format("plan {} has no route for case {}; make a new plan", plan_.id, head.id));
  const auto& [route, topic] = *leg;
  const bool group_only = route.group_only != 0;
  broker::Outgoing record{.to = {topic.name, static_cast<std::int32_t>(head.origin_partition)},
                          .message = item.message()};
  mark_as_redriven(record.message, item, desk_, plan_.id, group_only ? head.origin_topic : topic.name);

  if (!group_only) {
    if (!topic.has(head.origin_partition) || topic.name != head.origin_topic) {
      record.to.partition =
          topic.nth(desk_.routing->partition_for(head.record_key.value_or(head.id), topic.partitions));
    }
    foreign_[route.consumer_group].insert(record.to);
    return record;
  }
  const auto partition = desk_.routing->group_partition(topic, head);
  if (!partition) {
    return fail(fmt::format("case {} has no place in {}; redrive it with --to-origin", head.id, topic.name));
  }
  const format::Origin origin{.topic = head.origin_topic,
                              .partition = record.to.partition,
                              .offset = head.origin_offset,
                              .timestamp = head.origin_time,
                              .topic_id = head.origin_topic_id,
                              .message_id = head.origin_message_id};
  record.to.partition = *partition;
  record.message = desk_.routing->address(
      {.message = std::move(record.message), .origin = origin, .group = head.consumer_group, .written_at = present()},
      ticket_for(plan_.id, head.seq));
  return record;
}

}  // namespace lazaret::cases
