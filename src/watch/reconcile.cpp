#include "watch/reconcile.hpp"

#include <algorithm>
#include <ranges>

namespace lazaret::watch {
namespace {

class Reconciler {
 public:
  Reconciler(const ReconcileRequest& request, const CaseLinks& links, const Waits& waits,
             const cases::ProcessedKeys& processed)
      : request_(request), links_(links), waits_(waits), processed_(processed) {
    for (const CaseLink& link : links.all()) {
      if (link.origin_offset < 0 && link.origin_message_id.empty() && link.business_key)
        ++unplaced_[*link.business_key];
    }
  }

  void add(const Span& span, const broker::StoredRecord& record) {
    ++report_.records;
    const Place place(span.where.partition, record.offset);
    const auto key = request_.rule.of(record.message);
    std::int64_t* const excuse = excuse_for(span, record, key);
    const auto found = key ? processed_.find(*key) : processed_.end();
    if (found != processed_.end()) {
      Tally& tally = tallies_.try_emplace(&*found, Tally{.first = place, .timestamp = record.timestamp}).first->second;
      ++tally.records;
      if (excuse == nullptr) ++tally.owed;
    }
    if (excuse != nullptr || found != processed_.end()) {
      ++*(excuse != nullptr ? excuse : &report_.processed);
      return;
    }
    if (key) missing_.push_back(place);
    list(key ? report_.missing : report_.without_key, {.verdict = key ? "missing" : "without-key",
                                                       .business_key = key,
                                                       .partition = place.first,
                                                       .offset = place.second,
                                                       .timestamp = record.timestamp});
  }

  Reconciled finish(std::string topic) && {
    for (const auto& [entry, tally] : tallies_) {
      const auto& [key, times] = *entry;
      const auto match =
          request_.unique ? cases::match_of(times, 1, 1) : cases::match_of(times, tally.owed, tally.records);
      if (match == cases::Match::exact) {
        report_.repeated += times > 1 ? 1 : 0;
        continue;
      }
      const bool doubled = match == cases::Match::doubled;
      list(doubled ? report_.doubled : report_.unsure, {.verdict = doubled ? "doubled" : "unsure",
                                                        .business_key = key,
                                                        .partition = tally.first.first,
                                                        .offset = tally.first.second,
                                                        .timestamp = tally.timestamp,
                                                        .records = tally.records,
                                                        .processed = times});
    }
    std::ranges::sort(report_.problems, {}, [](const auto& each) {
      return std::tuple(each.verdict != "missing", std::string_view(each.verdict), each.partition, each.offset);
    });
    report_.group = request_.group;
    report_.topic = std::move(topic);
    report_.reconciled = report_.missing + report_.without_key + report_.doubled + report_.unsure == 0;
    return {.report = std::move(report_), .missing = std::move(missing_)};
  }

 private:
  struct Tally {
    Place first;
    Time timestamp{};
    std::int64_t records = 0;
    std::int64_t owed = 0;  ///< Those that have no reason not to be processed.
  };

  /// The counter of the reason why a record need not have been processed, or null.
  std::int64_t* excuse_for(const Span& span, const broker::StoredRecord& record,
                           const std::optional<std::string>& key) {
    const Place place(span.where.partition, record.offset);
    if (links_.at(place, record.timestamp, record.id) != nullptr) return &report_.in_cases;
    if (waits_.contains(place)) return &report_.waiting;
    if (!(span.committed > record.offset)) return &report_.not_read_yet;
    const auto lone = key ? unplaced_.find(*key) : unplaced_.end();
    return lone != unplaced_.end() && lone->second-- > 0 ? &report_.in_cases : nullptr;
  }

  void list(std::int64_t& counter, Reconciliation::Problem problem) {
    if (std::cmp_less(counter++, request_.limit)) report_.problems.push_back(std::move(problem));
  }

  const ReconcileRequest& request_;
  const CaseLinks& links_;
  const Waits& waits_;
  const cases::ProcessedKeys& processed_;
  cases::ProcessedKeys unplaced_;  ///< Cases whose dead letters name no offset stand for one record of their key each.
  boost::unordered_flat_map<const cases::ProcessedKeys::value_type*, Tally> tallies_;
  Reconciliation report_;
  std::vector<Place> missing_;
};

}  // namespace

Result<Reconciled> reconcile(const cases::Desk& desk, const ReconcileRequest& request, std::span<const Span> spans,
                             const Waits& waits, const cases::ProcessedKeys& processed) {
  const std::string& topic = spans.front().where.topic;
  LAZARET_ASSIGN(const auto links, CaseLinks::load(desk, request.group, topic));
  Reconciler reconciler(request, links, waits, processed);
  LAZARET_TRY(scan(desk, spans, request.stretch,
                   [&](const Span& span, broker::StoredRecord&& record) { reconciler.add(span, record); }));
  auto result = std::move(reconciler).finish(topic);
  for (auto& problem : result.report.problems) problem.queue = desk.cluster->queue_name(problem.partition);
  return result;
}

Result<> keep_missing(broker::Cluster& cluster, const broker::TopicInfo& topic, const Reconciled& reconciled,
                      Keeper& keeper) {
  // Past a gap of this many offsets, a new fetch is quicker than reading on.
  constexpr std::int64_t kWidestGap = 10'000;
  const auto is_near = [](const Place& before, const Place& after) {
    return before.first == after.first && after.second - before.second < kWidestGap;
  };
  const Failure failure{.failure_class = FailureClass::data,
                        .reason = "the group committed past it, and it was not processed",
                        .type = "missing"};
  Batcher batcher(keeper);
  for (const auto run : reconciled.missing | std::views::chunk_by(is_near)) {
    const std::int32_t partition = run.front().first;
    LAZARET_TRY(cluster.read(
        {.topic = topic.name, .partition = partition}, {.begin = run.front().second, .end = run.back().second + 1},
        [&](broker::StoredRecord&& record) {
          return !std::ranges::binary_search(run, Place(partition, record.offset)) ||
                 batcher.add(envelope_of(std::move(record), topic, partition, reconciled.report.group, failure));
        }));
  }
  return batcher.finish();
}

}  // namespace lazaret::watch
