#include "app/watching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/case_desk.hpp"
#include "app/routing.hpp"
#include "app/waiting.hpp"
#include "format/fingerprint.hpp"
#include "kafka/log/entry.hpp"
#include "kafka/log/marks.hpp"
#include "rocketmq/wire/names.hpp"

namespace lazaret::app {
namespace {

Result<WaitingSummary> list_waiting(Context context, broker::Cluster& cluster, const watch::Subscription& subscription,
                                    std::optional<std::int64_t> partition,
                                    const std::function<void(const WaitingRecord&)>& each) {
  context.execute = false;
  return waiting(context, cluster,
                 {.group = subscription.first, .topics = {subscription.second}, .partition = partition}, each);
}

}  // namespace

watch::Halt halt_of(std::string_view metadata) {
  constexpr std::string_view kRocketMqHalt = "halt ";
  const std::string halt = metadata.starts_with(kRocketMqHalt)
                               ? std::string(metadata.substr(kRocketMqHalt.size()))
                               : kafka::marks_from(metadata).value_or(kafka::Marks{}).halt;
  if (halt == "outage") return watch::Halt::outage;
  if (halt == "paused") return watch::Halt::paused;
  return halt == "blocked" ? watch::Halt::blocked : watch::Halt::none;
}

watch::QuarantineOf quarantine_of(const Settings& settings) {
  return [pattern = settings.text("quarantine-topic"),
          rocketmq = settings.has("namesrv")](const watch::Subscription& each) {
    if (rocketmq) return rocketmq::quarantine_topic(pattern, each.second, each.first);
    return kafka::quarantine_topic(pattern, each.second, each.first);
  };
}

Result<std::vector<watch::Reading>> watch_for(const Context& context, broker::Cluster& cluster, watch::Scope scope,
                                              Duration window) {
  using std::chrono::seconds;
  watch::Watcher watcher(cluster, std::move(scope), halt_of, window);
  LAZARET_TRY(watcher.watch_window(
      [&](Duration watched) { context.progress("seconds watched", watched / seconds(1), window / seconds(1)); }));
  return watcher.readings();
}

Result<std::vector<std::string>> collect_for(const Context& context, const cases::Desk& desk,
                                             const watch::Subscription& subscription) {
  LAZARET_ASSIGN(auto request, collect_request(context.settings));
  if (request.topics.empty()) {
    LAZARET_ASSIGN(const auto found,
                   watch::find_dead_letter_topics(*desk.cluster, {&subscription, 1}, quarantine_of(context.settings)));
    request.topics.append_range(found | std::views::keys);
  }
  if (!request.topics.empty()) LAZARET_TRY(cases::collect(desk, request));
  // The others may belong to other topics, so they keep their own rules.
  LAZARET_ASSIGN(const auto all, cases::collect(desk, {}));
  return all | std::views::transform(&cases::Collected::topic) | std::ranges::to<std::vector>();
}

Result<watch::Waits> waits_of(const Context& context, broker::Cluster& cluster, const watch::Subscription& subscription,
                              const watch::Stretch& stretch) {
  watch::Waits waits;
  if (is_rocketmq(cluster)) {
    context.log(LogLevel::info,
                "RocketMQ moves the offset past a message that waits for a retry, and does not list those.");
    return waits;
  }
  const auto log = cluster.topic(kafka::retry_topic(subscription.second, subscription.first));
  if (!log && log.error().kind == Error::Kind::failed) return std::unexpected(log.error());
  if (!log) {
    if (log.error().kind == Error::Kind::denied)
      context.log(LogLevel::warning,
                  "if this group runs Lazaret, records that wait for a retry are not seen: " + log.error().message);
    return waits;
  }
  LAZARET_TRY(list_waiting(context, cluster, subscription, stretch.partition, [&](const WaitingRecord& record) {
    if (record.plan.empty())
      waits[{record.partition, record.offset}] = {
          .due = record.due, .attempts = record.attempts, .reason = record.reason};
  }));
  return waits;
}

Result<watch::Retries> retries_of(const Context& context, broker::Cluster& cluster,
                                  const watch::Subscription& subscription) {
  constexpr std::size_t kReasonsCounted = 1000;
  std::map<std::string, std::int64_t> reasons;
  LAZARET_ASSIGN(const auto summary,
                 list_waiting(context, cluster, subscription, std::nullopt, [&](const WaitingRecord& record) {
                   if (!record.reason.empty() && reasons.size() < kReasonsCounted)
                     ++reasons[format::reason_pattern(record.reason)];
                 }));
  const auto commonest = std::ranges::max_element(reasons, {}, [](const auto& each) { return each.second; });
  return watch::Retries{.topic = subscription.second,
                        .waiting = summary.selected,
                        .unowned = summary.unowned,
                        .commonest = commonest != reasons.end() ? commonest->first : ""};
}

RecordView view_of(const broker::StoredRecord& record, const cases::Display& display) {
  constexpr std::size_t kBytesShown = 1000;
  cases::FullCase item{.head = {.record_key = record.message.key}, .body = {.value = record.message.value}};
  // The record that a group is stuck on is just the kind that a decoder fails on.
  auto shown = display.show(item.body.value);
  if (!shown) shown = cases::ShownValue{.form = "undecodable", .text = shown.error().message};
  const auto bytes = std::ssize(Bytes(record.message.value).value_or(""));
  display.scrub(item);
  if (shown->text.size() > kBytesShown) shown->text = shown->text.substr(0, kBytesShown) + "...";
  return RecordView{.offset = record.offset,
                    .timestamp = record.timestamp,
                    .key = item.head.record_key,
                    .bytes = bytes,
                    .form = shown->form,
                    .value = shown->text};
}

}  // namespace lazaret::app
