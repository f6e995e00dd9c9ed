#include "server/logbook.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "app/case_desk.hpp"
#include "format/case_id.hpp"
#include "format/words.hpp"
#include "server/desks.hpp"

namespace lazaret::server {

/// A row of `alerts`. It has an `ended_at` of 0 while it fires.
struct AlertRow {
  std::string scope;
  std::string id;
  Time ended_at{};
  std::string book;
  std::string kind;
  std::string consumer_group;
  std::string topic;
  std::string cause;
  std::string partitions;
  std::string summary;
  std::string action;
  Time started_at{};
  std::string queues;
};

namespace {

constexpr auto kResolvedKeptFor = std::chrono::days(7);
constexpr std::size_t kMostUnsaved = 100'000;

AlertRow row_of(const std::string& scope, const Booked& booked) {
  const watch::Alert& alert = booked.alert;
  return {.scope = scope,
          .id = alert.id,
          .ended_at = alert.ended_at.value_or(Time{}),
          .book = booked.book,
          .kind = alert.kind,
          .consumer_group = alert.group,
          .topic = alert.topic,
          .cause = alert.cause,
          .partitions = fmt::to_string(fmt::join(alert.partitions, ",")),
          .summary = alert.summary,
          .action = alert.action,
          .started_at = alert.started_at,
          .queues = fmt::to_string(fmt::join(alert.queues, ","))};
}

watch::Alert alert_of(const AlertRow& row) {
  const bool firing = row.ended_at == Time{};
  watch::Alert alert{.kind = row.kind,
                     .group = row.consumer_group,
                     .topic = row.topic,
                     .cause = row.cause,
                     .summary = row.summary,
                     .action = row.action,
                     .id = row.id,
                     .status = firing ? "firing" : "resolved",
                     .started_at = row.started_at};
  if (!firing) alert.ended_at = row.ended_at;
  for (const auto each : format::split(row.partitions, ','))
    alert.partitions.insert(format::number_from<std::int32_t>(each).value_or(0));
  for (const auto each : format::split(row.queues, ',')) alert.queues.emplace(each);
  return alert;
}

/// Servers that watch other groups, or that tell other people, do not stand in for each other.
std::string scope_of(const app::Settings& settings, const std::string& cluster) {
  const auto sorted = [&](std::string_view name) { return settings.list(name) | std::ranges::to<std::set>(); };
  return format::short_digest(
      fmt::format("{:?} {} {} {}", cluster, sorted("group"), sorted("from"), sorted("webhook")));
}

}  // namespace

Logbook::Logbook(const app::Context& context, std::shared_ptr<broker::Cluster> cluster, Board& board)
    : context_(context),
      cluster_(std::move(cluster)),
      board_(board),
      scope_(scope_of(context.settings, cluster_->id())) {}

Result<> Logbook::sync() {
  unsaved_.append_range(board_.take_news());
  if (unsaved_.size() > kMostUnsaved) unsaved_.erase(unsaved_.begin(), unsaved_.end() - kMostUnsaved);
  if (desk_ && !is_alive(*desk_)) {
    lead_.reset();
    desk_.reset();
  }
  if (!desk_) {
    LAZARET_ASSIGN(desk_, app::open_desk(context_, cluster_));
  }
  return exchange();
}

Result<> Logbook::exchange() {
  if (!unsaved_.empty()) LAZARET_TRY(desk_->db().exclusively([&] { return save(unsaved_); }));
  unsaved_.clear();
  if (lead_) return {};
  LAZARET_ASSIGN(auto lock, cases::lock_named(*desk_, scope_));
  LAZARET_ASSIGN(const auto rows,
                 sql::select<AlertRow>(desk_->db(), "alerts WHERE scope = $1 AND ended_at = 0", {scope_}));
  std::vector<Booked> firing;
  firing.reserve(rows.size());
  for (const AlertRow& row : rows) firing.push_back({.book = row.book, .alert = alert_of(row)});
  if (board_.adopt(firing, lock != nullptr)) lead_ = std::move(lock);
  return {};
}

Result<> Logbook::save(std::span<const Booked> news) const {
  sql::Database& database = desk_->db();
  for (const Booked& each : news) {
    LAZARET_TRY(
        database.run("DELETE FROM alerts WHERE scope = $1 AND ended_at = 0 AND id = $2", {scope_, each.alert.id}));
    LAZARET_TRY(sql::insert(database, "alerts", row_of(scope_, each), " ON CONFLICT DO NOTHING"));
  }
  LAZARET_TRY(
      database.run("DELETE FROM alerts WHERE ended_at > 0 AND ended_at < $1", {Time(now() - kResolvedKeptFor)}));
  return {};
}

Result<std::vector<watch::Alert>> Logbook::resolved(const cases::Desk& desk, std::int64_t limit) const {
  LAZARET_ASSIGN(const auto rows,
                 sql::select<AlertRow>(
                     desk.db(), "alerts WHERE scope = $1 AND ended_at > $2 ORDER BY ended_at DESC, id DESC LIMIT $3",
                     {scope_, Time(now() - kResolvedKeptFor), limit}));
  return rows | std::views::transform(alert_of) | std::ranges::to<std::vector>();
}

}  // namespace lazaret::server
