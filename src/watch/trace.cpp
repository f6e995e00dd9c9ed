#include "watch/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "format/message_id.hpp"
#include "format/words.hpp"

namespace lazaret::watch {
namespace {

void tell_case(const CaseLink& link, Fate& fate) {
  using cases::State;
  fate.case_ = link.id;
  fate.state = link.state;
  fate.plan = link.plan;
  const auto tell = [&](std::string_view word, std::string detail) {
    fate.fate = word;
    fate.detail = std::move(detail);
  };
  switch (link.state) {
    case State::open:
      return tell("quarantined", link.plan.empty() ? "it waits for a person" : "it was redriven, and failed again");
    case State::fixed: return tell("quarantined", "it is fixed, and not yet sent");
    case State::sent: return tell("redriven", "sent, with no proof yet that it was handled");
    case State::handled: return tell("redriven", "sent and handled");
    case State::closed: return tell(link.plan.empty() ? "closed" : "redriven", "a person closed its case");
    case State::discarded: return tell("discarded", "a person discarded it");
    case State::purged: return tell("closed", "its case was purged");
  }
}

/// For a record that has no case. `fate.timestamp` says whether the topic holds it.
void tell_position(const Span& span, const Waits& waits, Fate& fate) {
  const std::int64_t offset = *fate.offset;
  const auto commit =
      span.committed ? fmt::format("the commit is at {}", *span.committed) : "the group has no commit here";
  if (const auto wait = waits.find({span.where.partition, offset}); wait != waits.end()) {
    const auto& [due, attempts, reason] = wait->second;
    fate.fate = "waiting";
    fate.due = due;
    fate.detail = attempts == 0 ? "behind an earlier record of its key"
                                : fmt::format("after {} attempt(s): {}", attempts, reason);
  } else if (!fate.timestamp && offset >= span.held.begin) {
    fate.fate = "no-record";
    fate.detail = offset >= span.held.end ? fmt::format("the partition can be read up to offset {}", span.held.end - 1)
                                          : "the offset is a transaction's marker, or was aborted or compacted away";
  } else if (span.committed > offset) {
    fate.fate = "passed";
    fate.detail =
        fmt::format("{}, and it has no case{}", commit, fate.timestamp ? "" : "; the topic no longer holds it");
  } else {
    fate.fate = fate.timestamp ? "not-read-yet" : "expired";
    fate.detail = fate.timestamp ? commit : "it was deleted, and " + commit;
  }
}

/// A RocketMQ message may have several keys, with spaces between them.
bool has_key(const TraceRequest& request, const broker::StoredRecord& record) {
  const auto key = request.rule.of(record.message);
  if (key == request.key) return true;
  return key && !record.id.empty() && key == record.message.key &&
         std::ranges::contains(format::split(*key, ' '), request.key.value_or(""));
}

Result<Traced> find_records(const cases::Desk& desk, const TraceRequest& request, std::span<const Span> spans) {
  Traced traced;
  const auto keep_latest = [&] {
    std::ranges::stable_sort(traced.fates, {}, &Fate::timestamp);
    const auto extra = std::max<std::int64_t>(std::ssize(traced.fates) - static_cast<std::int64_t>(request.limit), 0);
    traced.fates.erase(traced.fates.begin(), traced.fates.begin() + extra);
    traced.left_out += extra;
  };
  LAZARET_TRY(scan(desk, spans, request.stretch, [&](const Span& span, broker::StoredRecord&& record) {
    if (request.key && !has_key(request, record)) return;
    traced.fates.push_back({.topic = span.where.topic,
                            .partition = span.where.partition,
                            .offset = record.offset,
                            .timestamp = record.timestamp,
                            .key = std::move(record.message.key),
                            .message_id = std::move(record.id)});
    if (traced.fates.size() / 2 > request.limit) keep_latest();
  }));
  keep_latest();
  if (!request.key && traced.fates.empty()) {
    traced.fates.push_back(
        {.topic = spans.front().where.topic, .partition = request.stretch.partition, .offset = request.stretch.first});
  }
  return traced;
}

/// Cases outlive their records, and some dead letters do not say where they came from.
void add_lone_cases(const TraceRequest& request, std::span<const Span> spans, const CaseLinks& links, Traced& traced) {
  for (const CaseLink& link : links.all()) {
    if (link.record_key != request.key && link.business_key != request.key) continue;
    if (!link.origin_message_id.empty() && std::ranges::contains(traced.fates, link.id, &Fate::case_)) continue;
    const bool placed = link.origin_partition >= 0 && link.origin_offset >= 0;
    const auto span =
        std::ranges::find(spans, link.origin_partition, [](const Span& each) { return each.where.partition; });
    if (placed && (span == spans.end() || link.origin_offset >= span->held.begin)) continue;
    if (traced.fates.size() / 2 >= request.limit) {
      ++traced.left_out;
      continue;
    }
    Fate& fate = traced.fates.emplace_back(
        Fate{.topic = spans.front().where.topic, .key = link.record_key, .message_id = link.origin_message_id});
    if (placed) std::tie(fate.partition, fate.offset) = std::pair(link.origin_partition, link.origin_offset);
    tell_case(link, fate);
  }
}

}  // namespace

Result<Traced> trace(const cases::Desk& desk, const TraceRequest& request, std::span<const Span> spans,
                     const Waits& waits) {
  LAZARET_ASSIGN(auto traced, find_records(desk, request, spans));
  std::string condition = "(c.origin_offset < 0 AND c.origin_message_id <> '') OR c.origin_offset IN (-2";
  for (const Fate& fate : traced.fates) condition += fmt::format(", {}", *fate.offset);
  condition +=
      request.key ? fmt::format(") OR {} IN (c.key_hash, c.business_hash)", cases::key_hash(request.key)) : ")";
  LAZARET_ASSIGN(const auto links, CaseLinks::load(desk, request.group, spans.front().where.topic, condition));

  for (Fate& fate : traced.fates) {
    const Span& span =
        *std::ranges::find(spans, *fate.partition, [](const Span& each) { return each.where.partition; });
    if (const CaseLink* link =
            links.at({span.where.partition, *fate.offset}, fate.timestamp.value_or(Time{}), fate.message_id)) {
      tell_case(*link, fate);
    } else {
      tell_position(span, waits, fate);
    }
  }
  if (request.key) add_lone_cases(request, spans, links, traced);
  for (Fate& fate : traced.fates) {
    fate.queue = desk.cluster->queue_name(fate.partition.value_or(-1));
    fate.message_id.resize(format::producers_id(fate.message_id).size());
  }
  return traced;
}

}  // namespace lazaret::watch
