#include "cli/watch_options.hpp"

#include "app/effective.hpp"
#include "app/quarantine_target.hpp"

namespace lazaret::cli {

app::OptionTable subscription_options() {
  return {{.name = "group", .value = "GROUP", .help = "The consumer group", .required = true},
          {.name = "topic", .value = "TOPIC", .help = "The topic", .required = true}};
}

app::Option window_option() {
  return {.name = "for",
          .type = Type::duration,
          .help = "How long to watch. It must be longer than the group takes between commits",
          .fallback = "10s",
          .flag_only = true};
}

app::OptionTable stretch_options() {
  auto options =
      joined({{{.name = "partition", .type = Type::partition, .help = "Only this partition", .flag_only = true},
               {.name = "since",
                .type = Type::time,
                .help = "Only records stamped at or after this: 2h, 2026-03-01T08:00Z",
                .flag_only = true},
               {.name = "until", .type = Type::time, .help = "Only records stamped before this", .flag_only = true},
               app::quarantine_topic_option()},
              app::source_options()});
  std::erase_if(options, [](const app::Option& option) { return option.name == "offline"; });
  return options;
}

Result<watch::Stretch> stretch_of(const app::Settings& settings) {
  const watch::Stretch stretch{
      .partition = settings.integer("partition"), .since = settings.time("since"), .until = settings.time("until")};
  if (stretch.until && stretch.since >= stretch.until) return settings.refuse("until", "it is not after --since");
  return stretch;
}

Result<Groundwork> lay_groundwork(const app::Context& context, const watch::Stretch& stretch, Output& out) {
  const watch::Subscription subscription(context.settings.text("group"), context.settings.text("topic"));
  LAZARET_ASSIGN(std::shared_ptr<broker::Cluster> cluster, app::connect(context));
  LAZARET_ASSIGN(auto desk, app::open_desk(context, cluster));
  Groundwork work{.desk = std::move(desk)};
  LAZARET_ASSIGN(work.topic, cluster->topic(subscription.second));
  LAZARET_ASSIGN(work.spans, watch::spans_of(*cluster, work.topic, subscription.first, stretch));
  LAZARET_ASSIGN(work.waits, app::waits_of(context, *cluster, subscription, stretch));
  LAZARET_ASSIGN(const auto collected, app::collect_for(context, work.desk, subscription));
  if (collected.empty()) out.note("No dead-letter topic was found. If the group has one, name it with --from TOPIC.");
  return work;
}

}  // namespace lazaret::cli
