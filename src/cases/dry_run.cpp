#include "cases/dry_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "cases/fix.hpp"
#include "cases/ownership.hpp"
#include "cases/pages.hpp"

namespace lazaret::cases {
namespace {

/// The groups that have committed on a topic or hold a partition of it now.
Result<std::vector<std::string>> groups_reading(const Desk& desk, const broker::TopicInfo& topic) {
  LAZARET_ASSIGN(const auto names, desk.cluster->groups());
  const auto described = desk.cluster->describe_groups(names).value_or(std::vector<broker::GroupInfo>{});
  std::vector<std::string> readers;
  for (const auto& group : described) {
    const auto holds = [&](const broker::GroupMember& member) {
      return std::ranges::contains(member.assignment, topic.name, &broker::TopicPartition::topic);
    };
    if (std::ranges::any_of(group.members, holds) || std::ranges::contains(group.topics, topic.name))
      readers.push_back(group.name);
  }
  LAZARET_ASSIGN(auto all, desk.cluster->all_commits(names));
  for (auto [group, result] : std::views::zip(names, all)) {
    if (group == kCollectorGroup || std::ranges::contains(readers, group)) continue;
    LAZARET_ASSIGN(const auto commits, result);
    if (std::ranges::contains(commits | std::views::keys, topic.name, &broker::TopicPartition::topic))
      readers.push_back(group);
  }
  std::ranges::sort(readers);
  return readers;
}

class Rehearsal {
 public:
  Rehearsal(const Desk& desk, const Plan& plan, const Display& display, Duration window)
      : desk_(desk),
        plan_(plan),
        display_(display),
        window_(window),
        run_{.plan = plan.id, .state = plan.state, .cluster = plan.cluster, .selection = plan.selection} {}

  Result<DryRun> run() && {
    LAZARET_ASSIGN(const auto routes, routes_of(desk_, plan_));
    for (const Route& route : routes) {
      LAZARET_ASSIGN(auto topic, desk_.cluster->topic(route.destination));
      legs_.push_back({.route = route, .topic = std::move(topic)});
    }
    LAZARET_TRY(survey());
    for (const Leg& leg : legs_) LAZARET_TRY(describe_leg(leg));
    LAZARET_TRY(show_keys());
    LAZARET_TRY(show_diffs());
    warn(stale_, "changed after the plan was made, and will be skipped");
    warn(undecodable_,
         "were rejected or did not decode, and are not fixed: unless the consumer has changed, they will fail again");
    warn(repeated_, "were sent before, so their consumers will see them a second time");
    warn(old_, fmt::format("first failed more than {} days ago, so a handler's deduplication may have forgotten them",
                           std::chrono::floor<std::chrono::days>(window_).count()));
    return std::move(run_);
  }

 private:
  struct Leg {
    Route route;
    broker::TopicInfo topic;
    std::int64_t cases = 0;
    std::int64_t misplaced = 0;  ///< Keys that Java's partitioner would not put on their recorded partition.
    std::int64_t homeless = 0;   ///< Cases whose recorded partition is unknown or gone.
  };

  struct KeyTally {
    std::int64_t cases = 0;
    std::int64_t example = 0;
  };

  void warn(std::int64_t count, std::string_view what) {
    if (count > 0) run_.warnings.push_back(fmt::format("{} of these {}", count, what));
  }

  /// One pass over the plan, a range of cases at a time.
  Result<> survey() {
    const auto query = fmt::format(
        "SELECT {}, CASE WHEN c.revision = d.revision AND c.plan IN (d.prior_plan, d.plan) AND (c.state = "
        "d.prior_state OR d.outcome = 'sending') "
        "THEN 1 ELSE 0 END FROM deliveries d JOIN cases c ON c.seq = d.case_seq WHERE d.plan = $1 AND d.outcome = $2 "
        "AND d.place > $3 AND d.place <= $4",
        sql::columns<Case>("c."));
    Case head;
    for (std::int64_t place = 0; place < plan_.cases; place += kPageRows) {
      for (const char* outcome : {"sending", "pending"}) {
        LAZARET_TRY(desk_.db().run(query, {plan_.id, outcome, place, place + kPageRows}, [&](const sql::Row& row) {
          int column = 0;
          sql::read_row(row, column, head);
          const auto leg = std::ranges::find_if(legs_, [&](const Leg& each) { return each.route.takes(head); });
          if (row.integer(column) == 0 || leg == legs_.end()) {
            ++stale_;
          } else {
            count(head, *leg);
          }
        }));
      }
      desk_.progress("planning", std::min(place + kPageRows, plan_.cases), plan_.cases);
    }
    return {};
  }

  void count(const Case& head, Leg& leg) {
    ++run_.cases;
    ++leg.cases;
    if (head.revision > 0 && ++run_.fixed <= kCasesShown) fixed_.push_back(head.seq);
    if (head.revision == 0 && head.error_class == "data") ++undecodable_;
    if (head.plan != plan_.id && (head.state == State::sent || head.state == State::handled)) ++repeated_;
    if (head.first_failure < oldest_) ++old_;
    KeyTally& tally = keys_[head.record_key ? head.key_hash : 0];
    tally = {.cases = tally.cases + 1, .example = head.seq};
    if (leg.route.group_only != 0 ? !desk_.routing->group_partition(leg.topic, head)
                                  : !leg.topic.has(head.origin_partition)) {
      ++leg.homeless;
    } else if (head.record_key && leg.topic.queues.empty() &&  // RocketMQ producers each place keys their own way.
               desk_.routing->partition_for(*head.record_key, leg.topic.partitions) != head.origin_partition) {
      ++leg.misplaced;
    }
  }

  Result<> describe_leg(const Leg& leg) {
    const Route& route = leg.route;
    auto& shown = run_.destinations.emplace_back(leg.cases, route.destination, route.consumer_group);
    if (route.group_only != 0) {
      shown.readers = "that group alone";
      warn(leg.homeless, fmt::format("have no partition in {}, and will stop the plan; plan them with --to-origin",
                                     route.destination));
      return {};
    }
    shown.readers = "every group of the topic";
    auto groups = groups_reading(desk_, leg.topic);
    if (!groups)
      run_.warnings.push_back(
          fmt::format("which groups read {} is not known: {}", route.destination, groups.error().message));
    if (groups) shown.other_groups = *std::move(groups);
    std::erase(shown.other_groups, route.consumer_group);
    if (!shown.other_groups.empty()) {
      warn(leg.cases,
           fmt::format("will be read from {} by {} too", route.destination, fmt::join(shown.other_groups, ", ")));
    }
    if (route.destination != route.origin_topic) return {};
    LAZARET_ASSIGN(const auto had, desk_.db().integer("SELECT partitions FROM origins WHERE source = $1 AND topic = $2",
                                                      {route.source, route.origin_topic}));
    if (had > 0 && had != leg.topic.partitions) {
      run_.warnings.push_back(fmt::format("the partition count of {} has changed from {} to {}", route.destination, had,
                                          leg.topic.partitions));
    }
    warn(leg.misplaced,
         fmt::format(
             "go to their recorded partition, and Java's partitioner would put their keys elsewhere among today's {} "
             "partitions: the partition count has changed, or the producer places keys in another way",
             leg.topic.partitions));
    warn(leg.homeless,
         fmt::format("have no recorded partition in {}, and will be placed by their keys", route.destination));
    return {};
  }

  Result<> show_keys() {
    run_.keys = std::ssize(keys_);
    std::vector<KeyTally> top(std::min(run_.keys, kCasesShown));
    std::ranges::partial_sort_copy(keys_ | std::views::values, top, [](const KeyTally& a, const KeyTally& b) {
      return std::tie(b.cases, a.example) < std::tie(a.cases, b.example);
    });
    for (const KeyTally& tally : top) {
      LAZARET_ASSIGN(auto page, load_cases(desk_, {&tally.example, 1}));
      display_.scrub(page.front());
      run_.top_keys.push_back({.key = page.front().head.record_key, .cases = tally.cases});
    }
    return {};
  }

  Result<> show_diffs() {
    LAZARET_ASSIGN(const auto page, load_cases(desk_, fixed_));
    for (const FullCase& item : page) {
      LAZARET_ASSIGN(const auto differences, display_.compare(item, item.body.value, item.value()));
      run_.diffs.append_range(differences);
    }
    return {};
  }

  const Desk& desk_;
  const Plan& plan_;
  const Display& display_;
  Duration window_;
  Time oldest_ = present() - window_;
  DryRun run_;
  std::vector<Leg> legs_;
  boost::unordered_flat_map<std::int64_t, KeyTally> keys_;
  std::vector<std::int64_t> fixed_;
  std::int64_t stale_ = 0;
  std::int64_t undecodable_ = 0;
  std::int64_t repeated_ = 0;
  std::int64_t old_ = 0;
};

}  // namespace

Result<DryRun> dry_run(const Desk& desk, const std::string& plan_id, const Display& display, Duration window) {
  LAZARET_TRY(need_cluster(desk, "a dry run"));
  LAZARET_ASSIGN(const auto plan, find_plan(desk, plan_id));
  return Rehearsal(desk, plan, display, window).run();
}

}  // namespace lazaret::cases
