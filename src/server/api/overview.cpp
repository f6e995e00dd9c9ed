#include "server/api/overview.hpp"

#include <algorithm>

#include "app/case_desk.hpp"
#include "app/case_views.hpp"
#include "broker/client_id.hpp"
#include "cases/tally.hpp"
#include "server/api/memo.hpp"
#include "server/api/reply.hpp"

namespace lazaret::api {

struct SubscriptionView {
  struct Cell {
    std::int32_t partition = 0;
    watch::Diagnosis status = watch::Diagnosis::ok;
    std::optional<std::int64_t> lag{};
    std::string queue{};
  };

  std::string group{};
  std::string topic{};
  watch::Diagnosis status = watch::Diagnosis::ok;
  std::int64_t lag = 0;
  std::optional<std::int64_t> waiting{};
  std::int64_t open = 0;
  std::string_view breaker = "unknown";
  std::vector<Cell> partitions{};
};

namespace {

constexpr int kListedInOverview = 100;
constexpr int kPlansInOverview = 20;

/// The lower, the sooner somebody must look.
std::ptrdiff_t urgency(watch::Diagnosis status) {
  using enum watch::Diagnosis;
  constexpr std::array kWorstFirst{stuck,   blocked, paused,  unavailable, open_transaction, offsets_gone,
                                   stopped, backlog, unknown, ok,          no_commit};
  return std::ranges::find(kWorstFirst, status) - kWorstFirst.begin();
}

/// A Lazaret consumer writes into its commits that it has halted, and why.
void note_breaker(SubscriptionView& view, const watch::Sighting& seen) {
  if (!seen.held || view.breaker == "open") return;
  if (seen.halt == watch::Halt::outage) {
    view.breaker = "open";
  } else if (seen.halt == watch::Halt::paused) {
    view.breaker = "paused";
  } else if (view.breaker == "unknown" && broker::is_lazaret(seen.client)) {
    view.breaker = "closed";
  }
}

std::vector<SubscriptionView> subscriptions_in(const server::Scene::View& scene, const server::Stock& stock) {
  auto open = stock.open();
  std::vector<SubscriptionView> views;
  for (const watch::Reading& each : *scene.readings) {
    const watch::Subscription which(each.seen.group, each.seen.where.topic);
    if (views.empty() || views.back().group != which.first || views.back().topic != which.second) {
      views.push_back({.group = which.first, .topic = which.second, .status = each.status, .open = open[which]});
      if (scene.waiting.contains(which)) views.back().waiting = scene.waiting.at(which);
    }
    SubscriptionView& view = views.back();
    view.status = std::ranges::min(view.status, each.status, {}, urgency);
    view.lag += each.lag.value_or(0);
    view.partitions.push_back(
        {.partition = each.seen.where.partition, .status = each.status, .lag = each.lag, .queue = each.seen.queue});
    note_breaker(view, each.seen);
  }
  std::ranges::stable_sort(views, {},
                           [](const SubscriptionView& view) { return std::pair(urgency(view.status), -view.open); });
  return views;
}

Result<app::Object> cases_in(const Call& call, const server::Stock& stock) {
  auto counts = cases::no_cases();
  std::set<std::string_view> causes;
  for (const auto& some : stock.census.cases) {
    counts.at(name(some.state)) += some.count;
    if (is_unresolved(some.state)) causes.insert(some.cause);
  }
  std::optional<app::CaseRow> oldest;
  LAZARET_ASSIGN(const auto display, app::display_of(call.settings()));
  if (!stock.oldest_open.empty()) {
    LAZARET_TRY(app::list_cases(*call.desk,
                                {.ids = {stock.oldest_open}, .states = {cases::State::open, cases::State::fixed}}, {},
                                display, [&](const app::CaseRow& row) { oldest = row; }));
  }
  LAZARET_ASSIGN(const auto sources, cases::all_sources(*call.desk));
  app::List topics;
  for (const auto& source : sources) {
    if (source.cluster == call.post().cluster->id())
      topics.push_back(object({field("topic", source.topic), field("owner", source.owner)}));
  }
  return app::Object{field("as_of", stock.at), field("cases", counts), field("open_causes", causes.size()),
                     field("oldest_open", for_role(call, app::to_value(oldest))), field("sources", topics)};
}

}  // namespace

Result<Reply> get_overview(Call& call) {
  auto scene = call.post().scene.view();
  // A large store is shown as the collector last counted it.
  if (!scene.stock || scene.stock->size < Memo::kLargeStore) {
    LAZARET_ASSIGN(auto stock, server::take_stock(*call.desk));
    scene.stock = std::make_shared<server::Stock>(std::move(stock));
  }
  LAZARET_ASSIGN(auto overview, cases_in(call, *scene.stock));
  LAZARET_ASSIGN(const auto plans, cases::unfinished_plans(*call.desk, kPlansInOverview));
  const auto subscriptions = subscriptions_in(scene, *scene.stock);
  const Window first{.limit = kListedInOverview};
  overview.append_range(
      app::Object{field("watched_at", scene.watched_at), field("failing", call.post().board.failing()),
                  field("alerts", first.of(call.post().board.firing())), field("plans", plans),
                  field("subscriptions", first.of(subscriptions)), field("subscriptions_total", subscriptions.size())});
  return object(std::move(overview));
}

}  // namespace lazaret::api
