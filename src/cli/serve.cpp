#include "server/site/serve.hpp"

#include "app/quarantine_target.hpp"
#include "cli/case_options.hpp"
#include "server/access/gate.hpp"

namespace lazaret::cli {

Command serve_command() {
  auto options = joined({{{.name = "listen",
                           .value = "HOST:PORT",
                           .help = "Serve the console, the API, /metrics and /healthz here",
                           .fallback = "127.0.0.1:9380"},
                          {.name = "group",
                           .value = "GROUP",
                           .help = "A group to watch, and whose dead letters to collect [default: watch all]",
                           .repeat = Repeat::commas},
                          {.name = "interval", .type = Type::duration, .help = "Between looks", .fallback = "10s"},
                          {.name = "stuck-after",
                           .type = Type::duration,
                           .help = "How long a commit may stand still before a record",
                           .fallback = "2m"},
                          {.name = "lag-limit",
                           .type = Type::count,
                           .help = "Alert when a partition's lag is above this three times running",
                           .fallback = "10000"},
                          {.name = "surge",
                           .type = Type::count,
                           .help = "Alert at this many new cases of a group and topic in five minutes",
                           .fallback = "100"},
                          {.name = "uncollected-after",
                           .type = Type::duration,
                           .help = "Alert when a dead letter has not been collected for this long",
                           .fallback = "15m"},
                          {.name = "unhealthy-after",
                           .type = Type::duration,
                           .help = "/healthz fails when one look takes longer",
                           .fallback = "10m"},
                          {.name = "webhook",
                           .value = "URL",
                           .help = "Post alerts here",
                           .repeat = Repeat::yes,
                           .secret = true,
                           .needs = "webhook-secret"},
                          {.name = "webhook-secret",
                           .value = "TEXT",
                           .help = "Sign them with this. Best given as LAZARET_WEBHOOK_SECRET",
                           .secret = true},
                          app::quarantine_topic_option(),
                          redrive_window_option()},
                         access::access_options(),
                         app::source_options(),
                         app::display_options()});
  std::erase_if(options, [](const app::Option& option) { return option.name == "offline" || option.name == "unmask"; });
  return {.name = "serve",
          .summary = "Serve the console and the API; collect, watch and alert without pause",
          .details =
              "Watches consumer groups, collects dead letters into the case store, and posts signed alerts. It serves "
              "the web console, the REST API and Prometheus metrics. The first start prints a link that signs in.\n"
              "It rides out an outage of the brokers, the store or the webhook. SIGTERM or Ctrl-C stops it.",
          .options = std::move(options),
          .examples =
              {{"Watch every group", "serve -b localhost:9092"},
               {"One team's, with alerts",
                "serve -b localhost:9092 --group billing --listen :9380 --webhook https://alerts.example.com/lazaret"}},
          .run = [](const app::Context& context, Output& /*out*/) {
            return server::serve(context, catalog_of(command_groups()));
          }};
}

}  // namespace lazaret::cli
