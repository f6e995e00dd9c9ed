#include "app/runner.hpp"
#include "cli/commands.hpp"
#include "core/try.hpp"

namespace lazaret::cli {

struct RunTotals {
  std::uint64_t handled = 0;
  std::uint64_t quarantined = 0;
};

Command run_command() {
  return {.name = "run",
          .summary = "Consume topics into an HTTP endpoint or child processes",
          .details =
              "Keeps each key in order, retries what fails without holding up other keys, quarantines what can never "
              "work, and pauses while the handler is down. SIGTERM or Ctrl-C stops it cleanly.\n"
              "An endpoint's 2xx means done. 400, 413 and 422 quarantine the record, with the body as the reason. 429, "
              "502, 503 and 504 mean later, and Retry-After is honoured. Anything else is retried.",
          .options = app::runner_options(),
          .examples =
              {{"Post each record to a service",
                "run -b localhost:9092 --topic orders --group billing --start earliest --to http://localhost:8080/"},
               {"Handle them in Python",
                "run -b localhost:9092 --topic orders --group billing --exec 'python3 handler.py'"},
               {"On RocketMQ",
                "run --namesrv localhost:9876 --topic orders --group billing --tags paid --to http://localhost:8080/"},
               {"With the settings in a file", "run --config billing.toml"}},
          .run = [](const app::Context& context, Output& out) -> Result<> {
            LAZARET_ASSIGN(const auto status, app::run_consumer(context));
            out.object(RunTotals{.handled = status.handled, .quarantined = status.quarantined});
            return {};
          }};
}

}  // namespace lazaret::cli
