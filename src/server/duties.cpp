#include "server/duties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/case_desk.hpp"
#include "app/routing.hpp"
#include "app/units.hpp"
#include "app/waiting.hpp"
#include "app/watching.hpp"
#include "broker/client_id.hpp"
#include "kafka/log/entry.hpp"
#include "watch/census.hpp"

namespace lazaret::server {

Watching::Watching(const Post& post)
    : post_(post),
      watcher_(*post.cluster, {.groups = post.context.settings.list("group")}, app::halt_of,
               *post.context.settings.duration("stuck-after")),
      rules_(*post.context.settings.integer("lag-limit")) {}

Result<Findings> Watching::round() {
  LAZARET_TRY(watcher_.pass());
  const auto known = std::exchange(troubles_, {});
  for (const Error& trouble : watcher_.troubles()) {
    // A group that has yet to start is no failure. One that we may no longer see must not look cured.
    if (trouble.kind != Error::Kind::not_found && watcher_.readings().empty()) return std::unexpected(trouble);
    if (!known.contains(trouble.message)) post_.context.log(LogLevel::warning, trouble.message);
    troubles_.insert(trouble.message);
  }
  const auto readings = watcher_.readings();
  std::set<watch::Subscription> subscriptions;
  for (const auto& each : readings) subscriptions.emplace(each.seen.group, each.seen.where.topic);
  post_.board.set_subscriptions(subscriptions | std::ranges::to<std::vector>());
  post_.scene.set_readings(readings, now());
  format::Exposition out;
  watch::write_metrics(out, readings);
  return Findings{.alerts = rules_.check(readings), .metrics = out.text()};
}

Result<Findings> Collecting::round() {
  if (!desk_) {
    LAZARET_ASSIGN(desk_, app::open_desk(post_.context, post_.cluster));
  }
  auto findings = collect_and_count();
  if (!findings) desk_.reset();
  return findings;
}

Result<Findings> Collecting::collect_and_count() {
  const app::Settings& settings = post_.context.settings;
  // Collecting copies payloads and claims the topic, so it is not done for groups that nobody named.
  const auto subscriptions = settings.has("group") ? post_.board.subscriptions() : std::nullopt;
  LAZARET_ASSIGN(const auto found, watch::find_dead_letter_topics(
                                       *post_.cluster, subscriptions.value_or(std::vector<watch::Subscription>{}),
                                       app::quarantine_of(settings)));
  // Once the store knows a topic, it is collected with the others.
  LAZARET_ASSIGN(const auto sources, cases::all_sources(*desk_));
  cases::CollectRequest one = request_;
  std::set names(request_.topics.begin(), request_.topics.end());
  for (const auto& topic : found | std::views::keys) {
    if (std::ranges::none_of(sources, [&](const auto& source) {
          return source.topic == topic && source.cluster == post_.cluster->id();
        }))
      names.insert(topic);
  }
  for (const auto& topic : names) {
    one.topics = {topic};
    // A consumer creates its quarantine topic when it first starts, which may be after us.
    if (const auto collected = cases::collect(*desk_, one); !collected) {
      desk_->log(LogLevel::warning, collected.error().message);
    } else {
      std::erase(request_.topics, topic);
    }
  }
  LAZARET_TRY(cases::collect(*desk_, {}));

  LAZARET_ASSIGN(auto stock, take_stock(*desk_));
  format::Exposition out;
  watch::write_metrics(out, stock.census, stock.at);
  auto alerts =
      watch::case_alerts(stock.census, *settings.integer("surge"), post_.board.book_of("collecting"), stock.at);
  post_.scene.set_stock(std::move(stock));
  return Findings{.alerts = std::move(alerts), .metrics = out.text(), .at_a_glance = true};
}

Result<Findings> Inspecting::round() {
  Findings findings;
  const auto subscriptions = post_.board.subscriptions().value_or(std::vector<watch::Subscription>{});
  LAZARET_TRY(inspect_piles(subscriptions, findings));
  LAZARET_TRY(inspect_retry_logs(subscriptions, findings));
  return findings;
}

Result<> Inspecting::inspect_piles(std::span<const watch::Subscription> subscriptions, Findings& findings) {
  const app::Settings& settings = post_.context.settings;
  LAZARET_ASSIGN(auto topics,
                 watch::find_dead_letter_topics(*post_.cluster, subscriptions, app::quarantine_of(settings)));
  // A topic that some group reads has its own way of being looked after, and that group's lag is watched.
  for (const auto& topic : subscriptions | std::views::values) topics.erase(topic);
  for (const auto& topic : settings.list("from")) topics[topic];
  format::Exposition out;
  out.family("dead_letters_uncollected", "Offsets of a dead-letter topic that no case store has collected.");
  for (const auto& topic : topics | std::views::keys) {
    const auto pile = watch::pile_of(*post_.cluster, topic);
    if (!pile && pile.error().kind == Error::Kind::failed) return std::unexpected(pile.error());
    if (!pile) continue;
    out.sample({{"topic", topic}}, pile->uncollected);
    const Time now = lazaret::now();
    const std::string action = "lazaret collect --from " + topic;
    if (pile->is_near_expiry(now)) {
      findings.alerts.push_back(
          {.kind = "expiring",
           .topic = topic,
           .summary = fmt::format("{} uncollected dead letter(s) in {} are near the end of its retention",
                                  pile->uncollected, topic),
           .action = action});
    }
    if (pile->oldest_uncollected && now - *pile->oldest_uncollected >= *settings.duration("uncollected-after")) {
      findings.alerts.push_back(
          {.kind = "uncollected",
           .topic = topic,
           .summary = fmt::format("{} dead letter(s) in {} have not been collected", pile->uncollected, topic),
           .action = action});
    }
  }
  findings.metrics = out.text();
  return {};
}

Result<> Inspecting::inspect_retry_logs(std::span<const watch::Subscription> subscriptions, Findings& findings) {
  if (app::is_rocketmq(*post_.cluster)) return {};  // Its waiting records cannot be listed.
  const auto log_of = [](const watch::Subscription& each) { return kafka::retry_topic(each.second, each.first); };
  LAZARET_ASSIGN(const auto logs, post_.cluster->extents(subscriptions | std::views::transform(log_of) |
                                                         std::ranges::to<std::vector>()));
  std::set<watch::Subscription> unowned;
  for (const watch::Subscription& each : subscriptions) {
    if (!logs.contains({.topic = log_of(each)})) continue;
    // A log is read only if it may have lost its owner.
    LAZARET_ASSIGN(const auto groups, post_.cluster->describe_groups({&each.first, 1}));
    const auto& members = groups.front().members;
    if (!members.empty() &&
        std::ranges::all_of(members, [](const auto& member) { return broker::is_lazaret(member.client_id); }))
      continue;
    const auto retries = app::retries_of(post_.context, *post_.cluster, each);
    if (!retries && retries.error().kind == Error::Kind::failed) return std::unexpected(retries.error());
    if (!retries || retries->unowned == 0) continue;
    unowned.insert(each);
    // Two rounds running, so that a restart is not news.
    if (!unowned_.contains(each)) continue;
    findings.alerts.push_back(
        {.kind = "unowned",
         .group = each.first,
         .topic = each.second,
         .summary = fmt::format("group {}: {} record(s) of {} wait for a retry that no member will make", each.first,
                                retries->unowned, each.second),
         .action = "Start a Lazaret member, or see lazaret waiting --quarantine-now"});
  }
  unowned_ = std::move(unowned);
  return {};
}

void count_waiting(const Post& post, const std::stop_token& stop) {
  std::map<watch::Subscription, std::int64_t> counts;
  for (const auto& each : post.board.subscriptions().value_or(std::vector<watch::Subscription>{})) {
    if (stop.stop_requested()) return;
    const auto summary = app::waiting(post.context, *post.cluster, {.group = each.first, .topics = {each.second}},
                                      [](const app::WaitingRecord&) {});
    if (summary && summary->topics_without_log.empty()) counts[each] = static_cast<std::int64_t>(summary->selected);
  }
  post.scene.set_waiting(std::move(counts));
}

}  // namespace lazaret::server
